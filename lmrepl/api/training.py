"""Training a model."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from lmrepl.api.corpora import CorpusLike, load_corpus, read_as, same_tokens
from lmrepl.api.model import LanguageModel
from lmrepl.api.scalars import takes_numpy_scalars
from lmrepl.api.texts import by_sentence
from lmrepl.corpus.corpus import Corpus
from lmrepl.errors import OptionError, TrainingInterrupted, require_choice
from lmrepl.formats.bundle import Bundle, Provenance, hash_ids
from lmrepl.ids import UNKNOWN, Sentences
from lmrepl.models.base import Extras, Model, Trainable
from lmrepl.models.kinds import TRAINABLE, class_of
from lmrepl.results.training import Progress
from lmrepl.tokens.document_codec import document_codec
from lmrepl.tokens.options import CONTEXTS
from lmrepl.tokens.text_codec import TextCodec

if TYPE_CHECKING:
    from lmrepl.tokens.subword_codec import SubwordCodec

log = logging.getLogger("lmrepl")

KINDS = tuple(TRAINABLE)

# The shares of unknown words that get a warning. Held-out text always has some.
_MUCH_OF_TRAINING_TEXT, _MUCH_OF_HELD_OUT_TEXT = 0.05, 0.2


def check_options(kind: str, **options: Any) -> Any:
    """Checks `train`'s options before any text is read. None stands for an option that is not given."""
    if kind not in KINDS:
        raise OptionError(f"There is no kind {kind!r}; choose {', '.join(KINDS[:-1])} or {KINDS[-1]}.")
    cls: type[Trainable] = class_of(kind)
    given = {name: value for name, value in options.items() if value is not None}
    for name in given:
        if name not in cls.FLAGS:
            raise OptionError(f"--{name.replace('_', '-')} does not apply to {kind} models; leave it out.")
    own = {field.name for field in fields(cls.OPTIONS)}
    return cls.OPTIONS(**{name: value for name, value in given.items() if name in own})


@takes_numpy_scalars
def train(
    kind: str,
    corpus: CorpusLike,
    *,
    context: str | None = None,
    min_count: int = 1,
    max_vocab: int | None = None,
    vocabulary: LanguageModel | CorpusLike | None = None,
    keep_text: bool = False,
    valid: CorpusLike | None = None,
    resume: LanguageModel | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    **options: Any,
) -> LanguageModel:
    """Trains an ngram, window, rnn, lstm or transformer model. `options` are the command's flags.

    `context` is "sentence" or "document", which is the default for a network on prose and for kept lines.
    Ctrl-C in a network's training raises `TrainingInterrupted`, whose `model` is the best so far.
    """
    settings = check_options(kind, valid=valid, resume=resume, **options)
    if resume and vocabulary is not None:
        raise OptionError("--resume keeps the model's vocabulary; leave out --vocabulary.")
    corpus, codec = _corpus_and_codec(corpus, resume or vocabulary, min_count, max_vocab)
    if vocabulary is not None:
        codec = codec.sentence_codec.for_text_like(corpus.codec)
    is_network = "epochs" in class_of(kind).FLAGS
    if context is None and not resume and is_network and corpus.codec.genre == "prose":
        context = "document"
    codec = _with_context(codec, corpus, context, resumed=resume is not None)
    sentences = corpus.encode_for(codec)
    provenance = resume.bundle.provenance if resume else ()
    text_hash = hash_ids(by_sentence(codec, sentences).ids)
    tokens = sentences.predictions - len(corpus.sentences)
    this_text = Provenance(corpus.name, text_hash, tokens, min_count, max_vocab)
    if all(earlier.hash != this_text.hash for earlier in provenance):
        provenance += (this_text,)
    texts = (resume.texts.ids if resume else {}) | {this_text.hash: sentences.ids}

    def finish(model: Model) -> LanguageModel:
        trained = LanguageModel.with_texts(Bundle(codec, model, provenance), texts, keep_text)
        trained.keep_at_hand(corpus, sentences, text_hash)
        return trained

    if resume and not resume.trained_on(corpus):
        advice = "--resume keeps the model's vocabulary; leave it out to learn them"
        _warn_of_unknown_words(corpus, sentences, _MUCH_OF_TRAINING_TEXT, advice)
    held_out = None if valid is None else held_out_text(codec, valid, "--valid")
    try:
        extras = Extras(held_out, resume.bundle.model if resume else None, on_progress, tuple(codec.breaks))
        return finish(class_of(kind).train(sentences, len(codec.vocabulary), settings, extras))
    except TrainingInterrupted as interrupt:
        raise TrainingInterrupted(finish(cast(Model, interrupt.model))) from None


def _corpus_and_codec(
    corpus: CorpusLike, vocabulary: LanguageModel | CorpusLike | None, min_count: int, max_vocab: int | None
) -> tuple[Corpus, TextCodec]:
    if isinstance(vocabulary, LanguageModel):
        if min_count != 1 or max_vocab is not None:
            raise OptionError("The vocabulary is the model's; leave out --min-count and --max-vocab.")
        codec = vocabulary.bundle.text_codec("--resume or --vocabulary")
        return read_as(codec, corpus), codec
    corpus = corpus if isinstance(corpus, Corpus) else load_corpus(corpus)
    source = corpus if vocabulary is None else read_as(corpus.codec, vocabulary)
    return corpus, source.restrict(min_count, max_vocab)[0]


def _with_context(codec: TextCodec, corpus: Corpus, context: str | None, resumed: bool) -> TextCodec:
    needs_documents = bool(codec.breaks) or corpus.options.keep_lines
    if context is None:
        context = "document" if needs_documents else "sentence"
    require_choice("--context", context, CONTEXTS)
    if context == "sentence" and needs_documents:
        cause = "--resume keeps the model's" if resumed else "--keep-lines implies"
        raise OptionError(f"{cause} --context document; leave --context out.")
    if context == "sentence" or codec.breaks:
        return codec
    # A resumed network has no room for one more token, so it learns no paragraphs.
    return document_codec(codec) if resumed else corpus.document_codec(codec)


def held_out_text(codec: TextCodec, source: CorpusLike, flag: str) -> Sentences:
    corpus = read_as(codec, source)
    sentences = corpus.encode_for(codec)
    advice = f"Give {flag} a text more like the training text"
    _warn_of_unknown_words(corpus, sentences, _MUCH_OF_HELD_OUT_TEXT, advice)
    return sentences


def _warn_of_unknown_words(corpus: Corpus, encoded: Sentences, much: float, advice: str) -> None:
    """`encoded` is the corpus in a model's ids. A literal <unk> is no loss, so it does not count."""
    lost = np.count_nonzero(encoded.ids == UNKNOWN) - np.count_nonzero(corpus.sentences.ids == UNKNOWN)
    if lost > much * corpus.words:
        log.warning(
            "%s",
            f"{lost / corpus.words:.0%} of the words of {corpus.name} ({lost:,} of {corpus.words:,}) are "
            f"unknown to the model, so perplexity on it is misleading. {advice}.",
        )


def odd_ones_out(models: Sequence[LanguageModel]) -> list[LanguageModel]:
    """Those that predict other tokens than most do, so that their perplexities cannot be compared."""

    def comparable(one: TextCodec | SubwordCodec, other: TextCodec | SubwordCodec) -> bool:
        return same_tokens(one, other) and (
            one.vocabulary == other.vocabulary or set(one.vocabulary.words) == set(other.vocabulary.words)
        )

    codecs = [model.codec.sentence_codec for model in models]
    usual = max(codecs, key=lambda codec: sum(comparable(codec, other) for other in codecs))
    return [model for model, codec in zip(models, codecs, strict=True) if not comparable(usual, codec)]
