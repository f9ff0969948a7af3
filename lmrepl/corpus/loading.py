"""Loading a corpus: to train on, or to test a model with."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from lmrepl.corpus.address import Address
from lmrepl.corpus.building import Builder
from lmrepl.corpus.chat import Chat
from lmrepl.corpus.corpus import Corpus
from lmrepl.corpus.language import look_ahead
from lmrepl.corpus.passages import passages
from lmrepl.corpus.plain import PlainText, size_in_bytes
from lmrepl.corpus.sources import Found, Origin, documents, find_all
from lmrepl.corpus.summary import Summary
from lmrepl.errors import CorpusError, OptionError
from lmrepl.reading.document import NOT_TEXT
from lmrepl.reading.files import STDIN, Source, require_room
from lmrepl.reading.options import ReadOptions
from lmrepl.tokens.options import RuleSet, TextOptions
from lmrepl.tokens.recognition import rules_for, sample_of
from lmrepl.tokens.spacing import learn_spacing
from lmrepl.tokens.text_codec import TextCodec, chunk_reader
from lmrepl.tokens.tokeniser import ChunkReader

log = logging.getLogger("lmrepl")

_LONG_SENTENCE = 10_000  # tokens


def load_corpus(sources: Sequence[Source], read: ReadOptions, **text_options: Any) -> Corpus:
    """Files, folders, names from the catalogue, and "-" for standard input, as one corpus."""
    options, origins = TextOptions(**text_options), find_all(sources)
    if all(origin.pretokenized for origin in origins):
        options = replace(options, pretokenized=True)
    return replace(_load(origins, read, options, chunk_reader(options)), address=Address.of(sources, read))


def corpus_from_text(text: str, name: str, read: ReadOptions, **text_options: Any) -> Corpus:
    options = TextOptions(**text_options)
    return _load([Origin(name, text=text)], read, options, chunk_reader(options))


def load_for(codec: TextCodec, sources: Sequence[Source], read: ReadOptions, *, raw: bool = False) -> Corpus:
    """Text tokenised as `codec` reads it, so that `encode_for(codec)` is what its model should see."""
    options = replace(codec.options, context="sentence")
    reader = codec.unit.corpus_reader(raw)
    corpus = _load(find_all(sources), read, options, reader, options.rules, model_split=options.split)
    is_uncut = codec.cuts_at_stops and read.split == "auto" and not corpus.has_a_sentence_a_line()
    if is_uncut and corpus.read_again:  # unlike its training text, so it is cut as typed text would be
        corpus = corpus.read_again(options.rules, model_split="prose")
    return replace(corpus, address=Address.of(sources, read))


def readings_at(address: Address, options: TextOptions) -> Iterator[Corpus]:
    """The text that is there now, split as its layout suggests, and then as a model with `options` would."""
    options, origins = replace(options, context="sentence"), find_all(address.sources)
    for split in (None, options.split):
        corpus = _load(
            origins,
            address.read,
            options,
            chunk_reader(options),
            options.rules,
            model_split=split,
            quiet=True,
        )
        for share in address.holdouts:
            corpus = corpus.hold_out(share)[0]
        yield corpus


def load_plain(sources: Sequence[Source], read: ReadOptions, *, quiet: bool = False) -> PlainText:
    """Text for a model that cuts it into subwords itself: cleaned, and with wrapped lines rejoined."""
    origins, summary = find_all(sources), Summary()
    texts: list[str] = []
    edges: list[int] = []
    speakers: list[str | None] = []
    for where, document in documents(origins, read, summary):
        found = passages(document, str(where), read, None, summary.left_out)
        edge = 0  # a blank line passes its edge on to the next
        for block, before in found.blocks:
            for text, own in zip(block, before.tolist(), strict=True):
                edge = max(edge, own)
                if text.strip():
                    texts.append(text)
                    edges.append(edge)
                    edge = 0
        speakers += found.speakers or [None] * (len(texts) - len(speakers))
    name = _name_of(origins)
    if not texts:
        raise CorpusError(f"{name} is empty: it holds no words.")
    if not quiet:
        _log_omissions(name, summary)
    return PlainText(name, texts, np.array(edges, np.uint8), Chat.among(speakers))


def _log_omissions(name: str, summary: Summary) -> None:
    if omissions := summary.omissions():
        log.info("Left out of %s: %s.", name, ", ".join(omissions))


def _name_of(origins: list[Origin]) -> str:
    names = [origin.name for origin in origins]
    return "+".join(names) if len(names) <= 3 else f"{names[0]}+{len(names) - 1}-more"


def _load(
    origins: list[Origin],
    read: ReadOptions,
    options: TextOptions,
    reader: ChunkReader | None,
    rules: RuleSet | None = None,
    *,
    model_split: str | None = None,
    piped: list[Found] | None = None,
    quiet: bool = False,
) -> Corpus:
    """Without `rules`, they are found from the text. `piped` is an earlier reading of standard input."""
    if reader is None and read.split == "prose":
        raise OptionError("Pretokenized text has a sentence a line, so --split prose does not apply to it.")
    if options.keep_lines and read.split in ("prose", "paragraphs"):
        raise OptionError(f"With --keep-lines each line stays whole, so --split {read.split} does not apply.")
    name = _name_of(origins)
    as_is = options.pretokenized and (reader is None or options.unit != "word")
    read = replace(read, as_is=as_is, keep_lines=options.keep_lines)
    summary = Summary()
    found = documents(origins, read, summary) if piped is None else iter(piped)
    spacing: tuple[str, ...] = ()
    read_again = None
    if not (options.pretokenized or options.verbatim):
        if any(STDIN in origin.sources for origin in origins):  # it can be read only once
            piped = list(found)
            found = iter(piped)
        ahead, found = look_ahead(found)
        options = replace(options, rules=rules or rules_for(ahead, options.unit))
        reader = chunk_reader(options)
        spacing = learn_spacing(sample_of(ahead)) if options.language.keeps_typography else ()
        del ahead  # a copy of the first documents
        read_again = partial(
            _load, origins, read, options, reader, model_split=model_split, piped=piped, quiet=True
        )
    builder = Builder(reader, options)
    splits: Counter[str] = Counter()  # tokens read under each
    genres: Counter[str] = Counter()
    places: set[str] = set()
    encodings, size, text_bytes = [], 0, 0
    for where, document in found:
        size += len(document.text) + sum(len(passage.text) for passage in document.passages)
        require_room(size, name, characters=options.unit == "char")
        blocks, split, genre, speakers = passages(document, str(where), read, model_split, summary.left_out)
        tokens, names = 0, iter(speakers)
        for lines, edges in blocks:
            tokens += builder.add(lines, edges, split == "prose", [*islice(names, len(lines))])
            text_bytes += size_in_bytes(lines, options)
        if tokens:
            splits[split] += tokens
            genres[genre] += tokens
            encodings += [document.encoding] if document.encoding else []
        if isinstance(where, Path):
            places.add(str(where))
    if not splits:
        skipped = ", only files that are not text" if summary.left_out[NOT_TEXT] else ""
        raise CorpusError(
            f"{places.pop() if len(places) == 1 else name} is empty: it holds no words{skipped}."
        )

    options = replace(options, split=model_split or splits.most_common(1)[0][0])
    codec, sentences = builder.finish(options, genres.most_common(1)[0][0], spacing)
    edges = np.frombuffer(builder.edges, np.uint8)[:-1]
    encoding, split = ", ".join(dict.fromkeys(encodings)) or "utf-8", ", ".join(splits)
    corpus = Corpus(name, codec, sentences, encoding, split, (), edges, text_bytes, read_again)
    corpus = replace(corpus, speakers=builder.speakers())
    return corpus if quiet else replace(corpus, notes=_report(corpus, summary, read, bool(model_split)))


def _report(corpus: Corpus, summary: Summary, read: ReadOptions, is_test: bool) -> tuple[str, ...]:
    """Logs what the person should know of the reading, and returns the notes for the corpus's summary."""
    name, sentences, encoding = corpus.name, corpus.sentences, corpus.encoding
    if (longest := int(sentences.lengths.max()) - 2) > _LONG_SENTENCE:
        log.warning(
            "%s has a sentence of %s tokens; a model learns where sentences end only from "
            "line ends, or from full stops under --split prose.",
            name,
            f"{longest:,}",
        )
    notes = summary.findings(read.speaker)
    if is_test and (summary.formats or encoding != "utf-8"):  # a test text gets no other summary
        log.info("Read %s: %s.", name, " · ".join([encoding, *notes]))
    _log_omissions(name, summary)
    if (language := corpus.options.rules.language) != "english":
        notes.append(f"{language.capitalize()} rules")
    return (*notes, *(f"left out {omission}" for omission in summary.omissions()))
