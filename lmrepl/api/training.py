"""Training a model."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, Unpack, cast

import numpy as np

from lmrepl.api.corpora import CorpusLike, load_corpus, read_as, same_tokens
from lmrepl.api.loading import load_model
from lmrepl.api.model import LanguageModel
from lmrepl.api.scalars import takes_numpy_scalars
from lmrepl.api.texts import by_sentence
from lmrepl.corpus.corpus import Corpus
from lmrepl.errors import OptionError, TrainingInterrupted, require_choice
from lmrepl.formats import places
from lmrepl.formats.bundle import Bundle, Provenance, hash_ids
from lmrepl.ids import UNKNOWN, Sentences
from lmrepl.models.base import Extras, Model, Trainable
from lmrepl.models.kinds import TRAINABLE, class_of
from lmrepl.results.training import Progress
from lmrepl.tokens.document_codec import document_codec
from lmrepl.tokens.options import CONTEXTS
from lmrepl.tokens.text_codec import TextCodec

if TYPE_CHECKING:
    from lmrepl.api.pretrained import PretrainedModel
    from lmrepl.reading.files import Source
    from lmrepl.tokens.subword_codec import SubwordCodec

log = logging.getLogger("lmrepl")

KINDS = tuple(TRAINABLE)
Kind: TypeAlias = "Source | LanguageModel"  # one of KINDS, or a pretrained model to fine-tune
_TUNING_FLAGS = ("preset", "epochs", "learning_rate", "minutes", "seed", "threads", "valid")

# The shares of unknown words that get a warning. Held-out text always has some.
_MUCH_OF_TRAINING_TEXT, _MUCH_OF_HELD_OUT_TEXT = 0.05, 0.2


class TrainOptions(TypedDict, total=False):
    """The flags of the `train` command that only some kinds take."""

    order: int | None
    smoothing: str | None
    k: float | None
    prune: str | Sequence[int] | None
    preset: str | None
    window: int | None
    layers: int | None
    heads: int | None
    embedding: int | None
    hidden: int | None
    untied: bool | None
    epochs: int | None
    dropout: float | None
    learning_rate: float | None
    minutes: float | None
    threads: int | None
    seed: int | None


def check_options(kind: Kind, **options: Any) -> Any:
    """Checks `train`'s options before any text is read. None stands for an option that is not given."""
    given = {name: value for name, value in options.items() if value is not None}
    if kind in KINDS:
        cls: type[Trainable] = class_of(str(kind))
        flags, record, models = cls.FLAGS, cls.OPTIONS, f"{kind} models"
    else:
        from lmrepl.models.neural.options import NetworkOptions

        _require_pretrained(kind)
        flags, record, models = _TUNING_FLAGS, NetworkOptions, "fine-tuning"
    for name in given:
        if name not in flags:
            raise OptionError(f"--{name.replace('_', '-')} does not apply to {models}; leave it out.")
    own = {field.name for field in fields(record)}
    return record(**{name: value for name, value in given.items() if name in own})


def _require_pretrained(kind: Kind) -> None:
    if kind.is_pretrained if isinstance(kind, LanguageModel) else places.find_pretrained(kind):
        return
    if isinstance(kind, LanguageModel) or places.is_model(str(kind)):
        name = kind.name if isinstance(kind, LanguageModel) else kind
        raise OptionError(
            f"{name} is not pretrained; to train a network further, give its kind and --resume."
        )
    hub_name = places.meant_on_hub(str(kind))
    choices = f"choose {', '.join(KINDS)}, or a pretrained model such as hf:smollm2."
    raise OptionError(
        f"There is no kind {str(kind)!r}; {f'did you mean {hub_name}?' if hub_name else choices}"
    )


@takes_numpy_scalars
def train(
    kind: Kind,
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
    **options: Unpack[TrainOptions],
) -> LanguageModel:
    """Trains an ngram, window, rnn, lstm or transformer model. `options` are the command's flags.

    `kind` may instead be a pretrained model, open or by name, of which a fine-tuned copy is made.
    `context` is "sentence" or "document", which is the default for a network on prose and for kept lines.
    Ctrl-C in a network's training raises `TrainingInterrupted`, whose `model` is the best so far.
    """
    settings = check_options(kind, valid=valid, resume=resume, **options)
    if kind not in KINDS:
        from lmrepl.api.tuned import fine_tune

        check_for_tuning(kind, context, min_count, max_vocab, vocabulary, keep_text)
        base = kind if isinstance(kind, LanguageModel) else load_model(kind)
        return fine_tune(cast("PretrainedModel", base), corpus, valid, settings, on_progress)
    cls: type[Trainable] = class_of(str(kind))
    if resume and vocabulary is not None:
        raise OptionError("--resume keeps the model's vocabulary; leave out --vocabulary.")
    corpus, codec = _corpus_and_codec(corpus, resume or vocabulary, min_count, max_vocab)
    if vocabulary is not None:
        codec = codec.sentence_codec.for_text_like(corpus.codec)
    is_network = "epochs" in cls.FLAGS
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
        return finish(cls.train(sentences, len(codec.vocabulary), settings, extras))
    except TrainingInterrupted as interrupt:
        raise TrainingInterrupted(finish(cast(Model, interrupt.model))) from None


def check_for_tuning(
    kind: Kind,
    context: str | None,
    min_count: int,
    max_vocab: int | None,
    vocabulary: object,
    keep_text: bool,
) -> None:
    """Refuses the options that every kind takes, but that a pretrained model has settled."""
    check_options(
        kind,
        context=None if context == "document" else context,
        min_count=None if min_count == 1 else min_count,
        max_vocab=max_vocab,
        vocabulary=vocabulary,
        keep_text=keep_text or None,
    )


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
    sentences = corpus.encode_for_test(codec)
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
            f"unknown to the model. {advice}.",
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
