"""Making models: training one, or mixing several."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any, cast

import numpy as np

from lmrepl.api.corpora import CorpusLike, load_corpus, read_as, same_tokens
from lmrepl.api.model import LanguageModel
from lmrepl.api.scalars import plain, takes_numpy_scalars
from lmrepl.errors import LmreplError, OptionError, TrainingInterrupted
from lmrepl.formats.bundle import Bundle, Provenance, hash_ids
from lmrepl.ids import UNKNOWN, Sentences
from lmrepl.models.base import Model
from lmrepl.models.neural.options import NetworkOptions
from lmrepl.models.ngram.options import NgramOptions
from lmrepl.results.training import Progress
from lmrepl.text.codec import Codec
from lmrepl.text.corpus import Corpus

log = logging.getLogger("lmrepl")

KINDS = ("ngram", "window", "rnn", "lstm")

# The shares of unknown words that get a warning. Held-out text always has some.
_MUCH_OF_TRAINING_TEXT, _MUCH_OF_HELD_OUT_TEXT = 0.05, 0.2


def check_options(kind: str, **options: Any) -> NgramOptions | NetworkOptions:
    """Checks `train`'s options before any text is read. None stands for an option that is not given."""
    if kind not in KINDS:
        raise OptionError(f"There is no kind {kind!r}; choose {', '.join(KINDS[:-1])} or {KINDS[-1]}.")
    given = {name: value for name, value in options.items() if value is not None}
    own = {field.name for field in fields(NgramOptions if kind == "ngram" else NetworkOptions)}
    shared = {"seed"} if kind == "ngram" else {"valid", "resume"}
    for name in given:
        if name not in own | shared or (name == "window" and kind != "window"):
            raise OptionError(f"--{name.replace('_', '-')} does not apply to {kind} models; leave it out.")
    settings = {name: value for name, value in given.items() if name in own}
    if kind != "ngram":
        return NetworkOptions(**settings)
    return NgramOptions(prune=_thresholds(settings.pop("prune", ())), **settings)


def _thresholds(prune: str | Sequence[int]) -> tuple[int, ...]:
    try:
        return tuple(map(int, prune.split(",") if isinstance(prune, str) else prune))
    except (TypeError, ValueError):
        raise OptionError("--prune takes whole numbers between commas, as in 0,1,1.") from None


@takes_numpy_scalars
def train(
    kind: str,
    corpus: CorpusLike,
    *,
    min_count: int = 1,
    max_vocab: int | None = None,
    valid: CorpusLike | None = None,
    resume: LanguageModel | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    **options: Any,
) -> LanguageModel:
    """Trains an ngram, window, rnn or lstm model. `options` are the command's flags, as keywords.

    Ctrl-C in a network's training raises `TrainingInterrupted`, whose `model` is the best so far.
    """
    settings = check_options(kind, valid=valid, resume=resume, **options)
    if resume:
        if min_count != 1 or max_vocab is not None:
            raise OptionError("--resume keeps the model's vocabulary; leave out --min-count and --max-vocab.")
        codec = resume._bundle.codec
        corpus = read_as(codec, corpus)
        sentences = corpus.encode_for(codec)
    else:
        corpus = corpus if isinstance(corpus, Corpus) else load_corpus(corpus)
        codec, sentences = corpus.restrict(min_count, max_vocab)
    provenance = resume._bundle.provenance if resume else ()
    this_text = Provenance(corpus.name, hash_ids(sentences), corpus.words, min_count, max_vocab)
    if all(earlier.hash != this_text.hash for earlier in provenance):
        provenance += (this_text,)

    def finish(model: Model) -> LanguageModel:
        trained = LanguageModel(Bundle(codec, model, provenance))
        trained._training_text = sentences
        return trained

    if isinstance(settings, NgramOptions):
        from lmrepl.models.ngram.estimate import train_ngram

        return finish(train_ngram(sentences, len(codec.vocabulary), settings))

    from lmrepl.models.neural.training import train_network

    if resume and not resume._trained_on(sentences):
        advice = "--resume keeps the model's vocabulary; leave it out to learn them"
        _warn_of_unknown_words(corpus, sentences, _MUCH_OF_TRAINING_TEXT, advice)
    held_out = None if valid is None else _held_out_text(codec, valid, "--valid")
    try:
        network = train_network(
            kind,
            sentences,
            len(codec.vocabulary),
            settings,
            valid=held_out,
            resume=resume._bundle.model if resume else None,
            on_progress=on_progress,
        )
    except TrainingInterrupted as interrupt:
        raise TrainingInterrupted(finish(cast(Model, interrupt.model))) from None
    return finish(network)


def _held_out_text(codec: Codec, source: CorpusLike, flag: str) -> Sentences:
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


def comparable(models: Sequence[LanguageModel]) -> bool:
    """Whether all predict the same set of tokens, so that their perplexities can be compared."""
    first, *others = (model._bundle.codec for model in models)
    return all(
        same_tokens(first, other)
        and (
            first.vocabulary == other.vocabulary or set(first.vocabulary.words) == set(other.vocabulary.words)
        )
        for other in others
    )


def mix(
    models: Sequence[LanguageModel], *, weights: Sequence[float] | None = None, tune: CorpusLike | None = None
) -> LanguageModel:
    """A linear mixture, with the weights given, or fitted on `tune`, or else equal."""
    from lmrepl.models.mixture import Mixture, fit_weights

    if len(models) < 2:
        raise OptionError("A mixture needs two models or more; name each with -m.")
    if weights is not None and tune is not None:
        raise OptionError("Give --weights or --tune, not both.")
    bundles = [model._bundle for model in models]
    codec, parts = bundles[0].codec, [bundle.model for bundle in bundles]
    for model, bundle in zip(models, bundles, strict=True):
        if bundle.codec.vocabulary != codec.vocabulary or not same_tokens(codec, bundle.codec):
            raise LmreplError(
                f"{models[0].name} and {model.name} have different vocabularies; train both on the same "
                "corpus, with the same --min-count, --max-vocab and text options."
            )
    if tune is not None:
        sentences = _held_out_text(codec, tune, "--tune")
        if seen := [model.name for model in models if model._trained_on(sentences)]:
            log.warning(
                "The --tune text is the training text of %s, so it rewards memory; use held-out text.",
                " and ".join(seen),
            )
        weights = fit_weights(parts, sentences)
    weights = [1 / len(parts)] * len(parts) if weights is None else [plain(weight) for weight in weights]
    provenance = tuple(dict.fromkeys(each for bundle in bundles for each in bundle.provenance))
    mixture = LanguageModel(Bundle(codec, Mixture(parts, weights, [m.name for m in models]), provenance))
    mixture._training_text = models[0]._training_text
    return mixture
