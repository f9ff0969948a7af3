"""Loading a corpus: to train on, or to test a model with."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lmrepl.corpus.building import Builder
from lmrepl.corpus.corpus import Corpus
from lmrepl.corpus.passages import passages
from lmrepl.corpus.sources import Origin, documents, find_all
from lmrepl.corpus.summary import Summary
from lmrepl.errors import CorpusError, OptionError
from lmrepl.reading.document import NOT_TEXT
from lmrepl.reading.files import Source, require_room
from lmrepl.reading.options import ReadOptions
from lmrepl.tokens.options import TextOptions
from lmrepl.tokens.text_codec import TextCodec, chunk_reader
from lmrepl.tokens.tokeniser import ChunkReader

log = logging.getLogger("lmrepl")

_LONG_SENTENCE = 10_000  # tokens


def load_corpus(sources: Sequence[Source], read: ReadOptions, **text_options: Any) -> Corpus:
    """Files, folders, names from the catalogue, and "-" for standard input, as one corpus."""
    options, origins = TextOptions(**text_options), find_all(sources)
    if all(origin.pretokenized for origin in origins):
        options = replace(options, pretokenized=True)
    return _load(origins, read, options, chunk_reader(options))


def corpus_from_text(text: str, name: str, read: ReadOptions, **text_options: Any) -> Corpus:
    options = TextOptions(**text_options)
    return _load([Origin(name, text=text)], read, options, chunk_reader(options))


def load_for(codec: TextCodec, sources: Sequence[Source], read: ReadOptions, *, raw: bool = False) -> Corpus:
    """Text tokenised as `codec` reads it, so that `encode_for(codec)` is what its model should see."""
    options = replace(codec.options, context="sentence")
    return _load(find_all(sources), read, options, codec.reader(raw), options.split)


def _load(
    origins: list[Origin],
    read: ReadOptions,
    options: TextOptions,
    reader: ChunkReader | None,
    model_split: str | None = None,
) -> Corpus:
    if reader is None and read.split == "prose":
        raise OptionError("Pretokenized text has a sentence a line, so --split prose does not apply to it.")
    if options.keep_lines and read.split in ("prose", "paragraphs"):
        raise OptionError(f"With --keep-lines each line stays whole, so --split {read.split} does not apply.")
    names = [origin.name for origin in origins]
    name = "+".join(names) if len(names) <= 3 else f"{names[0]}+{len(names) - 1}-more"
    as_is = options.pretokenized and (reader is None or options.unit == "char")
    read = replace(read, as_is=as_is, keep_lines=options.keep_lines)
    builder = Builder(reader, options)
    summary = Summary()
    splits: Counter[str] = Counter()  # tokens read under each
    genres: Counter[str] = Counter()
    paths: list[Path] = []
    encodings, size = [], 0
    for where, document in documents(origins, read, summary):
        size += len(document.text) + sum(len(passage.text) for passage in document.passages)
        require_room(size, name, characters=options.unit == "char")
        blocks, split, genre = passages(document, str(where), read, model_split, summary.left_out)
        if tokens := sum(builder.add(lines, edges, cut=split == "prose") for lines, edges in blocks):
            splits[split] += tokens
            genres[genre] += tokens
            encodings += [document.encoding] if document.encoding else []
        if isinstance(where, Path) and not (paths and where is paths[-1]):  # an archive is listed once
            paths.append(where)
    if not splits:
        skipped = ", only files that are not text" if summary.left_out[NOT_TEXT] else ""
        raise CorpusError(f"{paths[0] if len(paths) == 1 else name} is empty: it holds no words{skipped}.")

    options = replace(options, split=model_split or splits.most_common(1)[0][0])
    codec, sentences = builder.finish(options, genres.most_common(1)[0][0])
    if (longest := int(sentences.lengths.max()) - 2) > _LONG_SENTENCE:
        log.warning(
            "%s has a sentence of %s tokens; a model learns where sentences end only from "
            "line ends, or from full stops under --split prose.",
            name,
            f"{longest:,}",
        )
    encoding, split = ", ".join(dict.fromkeys(encodings)) or "utf-8", ", ".join(splits)
    notes = summary.findings(read.speaker)
    if model_split and (summary.formats or encoding != "utf-8"):  # a test text gets no other summary
        log.info("Read %s: %s.", name, " · ".join([encoding, *notes]))
    if omissions := summary.omissions():
        log.info("Left out of %s: %s.", name, ", ".join(omissions))
    notes += (f"left out {omission}" for omission in omissions)
    edges = np.frombuffer(builder.edges, np.uint8)[:-1]
    return Corpus(name, codec, sentences, encoding, split, tuple(notes), tuple(paths), edges)
