"""Making a model out of others: a mixture, with or without caches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from lmrepl.api.corpora import CorpusLike, read_as
from lmrepl.api.model import LanguageModel
from lmrepl.api.scalars import plain, takes_numpy_scalars
from lmrepl.errors import LmreplError, OptionError
from lmrepl.formats import places
from lmrepl.formats.bundle import Bundle
from lmrepl.ids import END, UNKNOWN, Array
from lmrepl.models.base import Model
from lmrepl.models.cache import settings
from lmrepl.models.cache.model import Cached
from lmrepl.models.mixture import Mixture, fit_weights
from lmrepl.models.restarting import Restarting
from lmrepl.models.widened import Widened
from lmrepl.models.wrapper import Wrapper
from lmrepl.tokens.document_codec import document_codec
from lmrepl.tokens.joining import join_codecs

if TYPE_CHECKING:
    from lmrepl.tokens.text_codec import TextCodec


@takes_numpy_scalars
def mix(
    models: Sequence[LanguageModel],
    *,
    weights: Sequence[float] | None = None,
    tune: CorpusLike | None = None,
    keep_text: bool = False,
    cache: bool = False,
) -> LanguageModel:
    """A linear mixture over all their words, with the weights given, or fitted on `tune`, or else equal.

    `cache` adds a memory of the document so far, and then one model is enough; `weights` divides what the
    caches leave.
    """
    if len(models) < (1 if cache else 2):
        raise OptionError("A mixture needs two models or more, or one and --cache; name each with -m.")
    if weights is not None and tune is not None:
        raise OptionError("Give --weights or --tune, not both.")
    codec, parts, texts = _over_one_vocabulary(models, cache)
    held_out = None
    if tune is not None:
        corpus = read_as(codec, tune)
        if seen := [model.name for model in models if model.sentences_learnt(corpus)]:
            raise OptionError(
                f"The --tune text holds what {' and '.join(seen)} learnt from, so it would reward memory; "
                "give it text that no model has seen."
            )
        held_out = corpus.encode_for_test(codec)
    if held_out is not None and not cache:
        weights = fit_weights(parts, held_out)
    weights = [1 / len(parts)] * len(parts) if weights is None else [plain(weight) for weight in weights]
    mixture = Mixture(parts, weights, [_public_name(model, n) for n, model in enumerate(models, 1)])
    mixed: Model = mixture
    if cache:
        cached = settings.with_caches(_flattened(mixture), codec.unit.tokens_per_word)
        mixed = cached if held_out is None else settings.tuned(cached, held_out)
    provenance = tuple(dict.fromkeys(each for model in models for each in model.bundle.provenance))
    first = models[0]
    form = first.bundle.form if provenance == first.bundle.provenance else None  # that of their one text
    form = form and form.renumbered(np.array(list(codec.vocabulary.ids_of(first.codec.vocabulary.words))))
    return LanguageModel.with_texts(Bundle(codec, mixed, provenance, form=form), texts, keep_text)


def _public_name(model: LanguageModel, position: int) -> str:
    """A mixture's file names its parts, so no name may show a path, or the title of a private text."""
    plain, name = model.bundle.model.describe().name, places.model_name(model.name)
    titled = (each.after(plain) for each in model.bundle.provenance if not each.is_public)
    return f"{plain}-{position}" if name.startswith(tuple(titled)) else name


def joint_codec(models: Sequence[LanguageModel]) -> tuple[TextCodec, list[Array]]:
    """What their mixture reads with, and for each model (V,) the words' ids in it."""
    codecs = [model.bundle.text_codec("mix") for model in models]
    if len({codec.options.unit for codec in codecs}) > 1:
        raise LmreplError(
            "Models of words, characters and subwords cannot be mixed; train all with one --unit."
        )
    if not all(codecs[0].sentence_codec.unit.mixes_with(codec.sentence_codec.unit) for codec in codecs):
        raise LmreplError(
            f"These models have different pieces; train the others with --vocabulary {models[0].name}."
        )
    return join_codecs(codecs)


def _over_one_vocabulary(
    models: Sequence[LanguageModel], as_documents: bool
) -> tuple[TextCodec, list[Model], dict[str, Array]]:
    """The joint codec, and the models and their texts at hand in its ids. If one reads documents, all do."""
    codec, own_ids = joint_codec(models)
    if as_documents and not codec.breaks:
        codec = document_codec(codec)
    parts: list[Model] = []
    texts: dict[str, Array] = {}
    for model, ids in zip(models, own_ids, strict=True):
        part, own_texts = model.bundle.model, model.texts.ids
        if codec.breaks and not model.codec.breaks:
            if not part.has_end:
                raise OptionError(
                    f"{model.name} has no </s>, so it cannot read documents; name another model."
                )
            part = Restarting(part)
        ids[[end for end in codec.breaks if ids[end] == UNKNOWN]] = END
        if not np.array_equal(ids, np.arange(part.size)):
            part = widened = Widened(part, ids)
            own_texts = {hash: widened.outer_ids[text] for hash, text in own_texts.items()}
        parts.append(part)
        texts |= own_texts
    return codec, parts, texts


def _flattened(mixture: Mixture) -> Mixture:
    """Without mixtures or caches inside it, so that each network gets a cache, and none gets two."""
    parts, weights, names = zip(*_leaves(mixture, 1.0, ""), strict=True)
    return Mixture(parts, [weight / sum(weights) for weight in weights], names)


def _leaves(model: Model, weight: float, name: str) -> Iterator[tuple[Model, float, str]]:
    if isinstance(model, Cached):
        model = model.mixture
    if isinstance(model, Mixture):
        for part, share, own_name in zip(model.parts, model.weights, model.names, strict=True):
            yield from _leaves(part, weight * share, own_name)
    elif isinstance(model, Wrapper):
        for leaf, leaf_weight, leaf_name in _leaves(model.inner, weight, name):
            yield model.around(leaf), leaf_weight, leaf_name
    else:
        yield model, weight, name
