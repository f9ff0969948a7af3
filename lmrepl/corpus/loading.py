"""Loading a corpus: to train on, or to test a model with."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lmrepl.corpus.building import Builder
from lmrepl.corpus.corpus import Corpus
from lmrepl.corpus.layout import genre_of
from lmrepl.corpus.passages import passages
from lmrepl.corpus.sources import NOT_TEXT, Found, Origin, documents, find, from_text
from lmrepl.errors import CorpusError, OptionError
from lmrepl.reading.files import Source, require_room
from lmrepl.reading.options import ReadOptions
from lmrepl.tokens.options import TextOptions
from lmrepl.tokens.text_codec import TextCodec, chunk_reader
from lmrepl.tokens.tokeniser import ChunkReader

log = logging.getLogger("lmrepl")

_LONG_SENTENCE = 10_000  # tokens


def load_corpus(sources: Sequence[Source], read: ReadOptions, **text_options: Any) -> Corpus:
    """Files, folders, names from the catalogue, and "-" for standard input, as one corpus."""
    options, origins = TextOptions(**text_options), _find_all(sources)
    if all(origin.pretokenized for origin in origins):
        options = replace(options, pretokenized=True)
    return _Loader(options, chunk_reader(options), read).load(origins)


def corpus_from_text(text: str, name: str, read: ReadOptions, **text_options: Any) -> Corpus:
    options = TextOptions(**text_options)
    return _Loader(options, chunk_reader(options), read).build(name, [from_text(text, name, read)])


def load_for(codec: TextCodec, sources: Sequence[Source], read: ReadOptions, *, raw: bool = False) -> Corpus:
    """Text tokenised as `codec` reads it, so that `encode_for(codec)` is what its model should see."""
    return _Loader(codec.options, codec.reader(raw), read, codec.options.split).load(_find_all(sources))


def _find_all(sources: Sequence[Source]) -> list[Origin]:
    if not sources:
        raise OptionError("Name a corpus: a file, a folder, or one that `lmrepl corpora` lists.")
    return [find(source) for source in sources]


class _Loader:
    def __init__(
        self,
        options: TextOptions,
        reader: ChunkReader | None,
        read: ReadOptions,
        model_split: str | None = None,
    ) -> None:
        if reader is None and read.split == "prose":
            raise OptionError(
                "Pretokenized text has a sentence a line, so --split prose does not apply to it."
            )
        self._options, self._reader, self._read, self._model_split = options, reader, read, model_split
        self._as_is = options.pretokenized and (reader is None or options.unit == "char")  # not cleaned
        self._left_out: Counter[str] = Counter()

    def load(self, origins: list[Origin]) -> Corpus:
        names = [origin.name for origin in origins]
        name = "+".join(names) if len(names) <= 3 else f"{names[0]}+{len(names) - 1}-more"
        read = replace(self._read, keep_markup=self._as_is)
        found = (each for origin in origins for each in documents(origin, read, self._left_out))
        return self.build(name, found)

    def build(self, name: str, found: Iterable[Found]) -> Corpus:
        builder = Builder(self._reader, self._options)
        splits: Counter[str] = Counter()  # tokens read under each
        genres: Counter[str] = Counter()
        paths: list[Path] = []
        encodings, fields, size = [], [], 0
        for where, document in found:
            size += len(document.text) + sum(len(passage.text) for passage in document.passages)
            require_room(size, name, characters=self._options.unit == "char")
            blocks, split = passages(
                document, str(where), self._read.split, self._as_is, self._model_split, self._left_out
            )
            if tokens := sum(builder.add(lines, edges, cut=split == "prose") for lines, edges in blocks):
                splits[split] += tokens
                genres["list" if document.record_field else genre_of(document.text, split)] += tokens
                encodings.append(document.encoding)
            fields += [document.record_field] if document.record_field else []
            paths += [where] if isinstance(where, Path) else []
        if not splits:
            skipped = ", only files that are not text" if self._left_out[NOT_TEXT] else ""
            raise CorpusError(
                f"{paths[0] if len(paths) == 1 else name} is empty: it holds no words{skipped}."
            )

        options = replace(self._options, split=self._model_split or splits.most_common(1)[0][0])
        codec, sentences = builder.finish(options, genres.most_common(1)[0][0])
        if (longest := int(sentences.lengths.max()) - 2) > _LONG_SENTENCE:
            log.warning(
                "%s has a sentence of %s tokens; a model learns where sentences end only from "
                "line ends, or from full stops under --split prose.",
                name,
                f"{longest:,}",
            )
        if omissions := [_counted(what, count) for what, count in self._left_out.items() if count]:
            log.info("Left out of %s: %s.", name, ", ".join(omissions))
        notes = [f"text from the field {field}" for field in dict.fromkeys(fields)]
        notes += (f"left out {omission}" for omission in omissions)
        encoding, split = ", ".join(dict.fromkeys(encodings)), ", ".join(splits)
        edges = np.frombuffer(builder.edges, np.uint8)[:-1]
        return Corpus(name, codec, sentences, encoding, split, tuple(notes), tuple(paths), edges)


def _counted(what: str, count: int) -> str:
    """What is named with its article, as "the licence" is, goes uncounted."""
    return what if what.startswith("the ") else f"{count:,} {what}{'s' if count > 1 else ''}"
