"""Loading and describing corpora."""

from __future__ import annotations

import logging
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from lmrepl.api.scalars import takes_numpy_scalars
from lmrepl.errors import OptionError
from lmrepl.reading.options import ReadOptions
from lmrepl.results.display import Results

if TYPE_CHECKING:
    from lmrepl.corpus.corpus import Corpus
    from lmrepl.corpus.plain import PlainText
    from lmrepl.reading.files import Source
    from lmrepl.results.facts import CorpusInfo, NgramCount
    from lmrepl.tokens.subword_codec import SubwordCodec
    from lmrepl.tokens.text_codec import TextCodec

# A loaded corpus, or what to load one from.
CorpusLike: TypeAlias = "Corpus | Source | Sequence[Source]"


@takes_numpy_scalars
def load_corpus(
    *sources: Source | Sequence[Source],
    unit: str = "word",
    keep_case: bool = False,
    pretokenized: bool = False,
    keep_lines: bool = False,
    split: str = "auto",
    encoding: str | None = None,
    field: str | None = None,
    no_header: bool = False,
    file_format: str | None = None,
    speaker: str | None = None,
) -> Corpus:
    """Reads files, folders, catalogue names or "-" (standard input) as one corpus.

    `file_format` is the commands' --as.
    """
    from lmrepl.corpus import loading

    flat = [source for each in sources for source in _as_list(each)]
    read = ReadOptions(split, encoding, field, file_format, speaker, no_header)
    options = {"unit": unit, "keep_case": keep_case, "pretokenized": pretokenized, "keep_lines": keep_lines}
    return loading.load_corpus(flat, read, **options)


@takes_numpy_scalars
def corpus_from_text(
    text: str,
    name: str = "text",
    *,
    unit: str = "word",
    keep_case: bool = False,
    pretokenized: bool = False,
    keep_lines: bool = False,
    split: str = "auto",
    file_format: str | None = None,
    speaker: str | None = None,
) -> Corpus:
    """A corpus from a string, read as a file's content would be."""
    from lmrepl.corpus import loading

    options = {"unit": unit, "keep_case": keep_case, "pretokenized": pretokenized, "keep_lines": keep_lines}
    read = ReadOptions(split, file_format=file_format, speaker=speaker)
    return loading.corpus_from_text(text, name, read, **options)


def corpus_info(corpus: Corpus) -> CorpusInfo:
    """Sizes, the commonest n-grams, and the share seen once at each order."""
    from lmrepl.tasks.count import survey

    return survey(corpus)


@takes_numpy_scalars
def count_ngrams(
    corpus: Corpus, text: str | None = None, *, order: int | None = None, top: int | None = None
) -> list[NgramCount]:
    """The text's unigrams, bigrams and so on, each with its count in the corpus.

    With no text, the corpus's `top` commonest (10) of one `order` (1). `top=0` gives them all.
    """
    from lmrepl.tasks.count import count_in_corpus
    from lmrepl.tasks.sparsity import chosen_counts, commonest_in_corpus

    if text is None:
        return Results(commonest_in_corpus(corpus.codec, corpus.sentences, order, top))
    counts = count_in_corpus(corpus.sentences, corpus.codec.align(text, raw=True))
    return Results(chosen_counts(counts, order, top))


def read_as(
    codec: TextCodec, corpus: CorpusLike, read: ReadOptions | None = None, raw: bool = False
) -> Corpus:
    """The corpus, tokenised the way that `codec` reads."""
    from lmrepl.corpus.corpus import Corpus
    from lmrepl.corpus.loading import load_for

    if not isinstance(corpus, Corpus):
        return load_for(codec, _as_list(corpus), read or ReadOptions(), raw=raw)
    if not same_tokens(codec, corpus.codec):
        raise OptionError(
            f"{corpus.name} was loaded with other text options than the model's; pass its path instead."
        )
    return corpus.under_rules(codec.options.rules)


def read_plain(corpus: CorpusLike | PlainText, read: ReadOptions) -> PlainText:
    """The corpus, for a model that cuts it into subwords."""
    from lmrepl.corpus.corpus import Corpus
    from lmrepl.corpus.loading import load_plain
    from lmrepl.corpus.plain import PlainText, rewritten

    if isinstance(corpus, Corpus):
        notice = "%s was loaded as tokens, so its capitals and spacing are rebuilt; a file's are exact."
        logging.getLogger("lmrepl").info(notice, corpus.name)
        return rewritten(corpus)
    return corpus if isinstance(corpus, PlainText) else load_plain(_as_list(corpus), read)


def same_tokens(one: TextCodec | SubwordCodec, other: TextCodec | SubwordCodec) -> bool:
    """Whether both cut a sentence into the same tokens."""
    ways = {(o.unit, o.folds_case, o.pretokenized, o.keep_lines) for o in (one.options, other.options)}
    return len(ways) == 1


def _as_list(sources: Source | Sequence[Source]) -> list[Source]:
    return [sources] if isinstance(sources, str | os.PathLike) else list(sources)
