"""Loading a corpus: to train on, or to test a model with."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from lmrepl.corpus.building import Builder
from lmrepl.corpus.corpus import Corpus
from lmrepl.corpus.layout import genre_of
from lmrepl.corpus.passages import LICENCE, MARKDOWN, passages
from lmrepl.corpus.sources import NOT_TEXT, Document, Origin, documents, find
from lmrepl.errors import CorpusError, OptionError
from lmrepl.reading.files import NotText, Source, require_room, tidy
from lmrepl.reading.options import ReadOptions
from lmrepl.tokens.options import TextOptions
from lmrepl.tokens.text_codec import TextCodec, chunk_reader
from lmrepl.tokens.tokeniser import ChunkReader

log = logging.getLogger("lmrepl")

_LONG_SENTENCE = 10_000  # tokens


def load_corpus(
    sources: Sequence[Source],
    read: ReadOptions,
    *,
    unit: str = "word",
    keep_case: bool = False,
    pretokenized: bool = False,
) -> Corpus:
    """Files, folders, names from the catalogue, and "-" for standard input, as one corpus."""
    options = TextOptions(unit, keep_case, pretokenized)
    origins = _find_all(sources)
    if all(origin.pretokenized for origin in origins):
        options = replace(options, pretokenized=True)
    return _Loader(options, chunk_reader(options), read).load(origins)


def corpus_from_text(
    text: str,
    name: str,
    read: ReadOptions,
    *,
    unit: str = "word",
    keep_case: bool = False,
    pretokenized: bool = False,
) -> Corpus:
    options = TextOptions(unit, keep_case, pretokenized)
    return _Loader(options, chunk_reader(options), read).build(name, [Document(name, tidy(text))])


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
        self._left_out: Counter[str] = Counter()

    def load(self, origins: list[Origin]) -> Corpus:
        names = [origin.name for origin in origins]
        name = "+".join(names) if len(names) <= 3 else f"{names[0]}+{len(names) - 1}-more"
        texts = (
            text for origin in origins for text in documents(origin, self._read.encoding, self._left_out)
        )
        return self.build(name, texts)

    def build(self, name: str, texts: Iterable[Document]) -> Corpus:
        characters = self._options.unit == "char"
        builder = Builder(self._reader, self._options)
        as_is = self._options.pretokenized and (self._reader is None or characters)
        splits: Counter[str] = Counter()  # tokens read under each
        genres: Counter[str] = Counter()
        paths: list[Path] = []
        encodings, fields, size = [], [], 0
        for document in texts:
            size += len(document.text)
            require_room(size, name, characters)
            try:
                slabs, split, field = passages(document, self._read, as_is, self._model_split, self._left_out)
            except NotText:
                if not document.in_folder:
                    raise
                self._left_out[NOT_TEXT] += 1
                continue
            if tokens := sum(builder.add(lines, cut=split == "prose") for lines in slabs):
                splits[split] += tokens
                genres["list" if field else genre_of(document.text, split)] += tokens
                encodings.append(document.encoding)
            fields += [field] if field else []
            paths += [document.path] if document.path else []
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
        if omissions := _omissions(self._left_out):
            log.info("Left out of %s: %s.", name, ", ".join(omissions))
        notes = [f"text from the field {field}" for field in dict.fromkeys(fields)]
        notes += (f"left out {omission}" for omission in omissions)
        encoding, split = ", ".join(dict.fromkeys(encodings)), ", ".join(splits)
        return Corpus(name, codec, sentences, encoding, split, tuple(notes), tuple(paths))


def _omissions(left_out: Counter[str]) -> list[str]:
    return [
        f"the {what}" if what in (LICENCE, MARKDOWN) else f"{count:,} {what}{'s' if count > 1 else ''}"
        for what, count in left_out.items()
        if count
    ]
