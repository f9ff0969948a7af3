"""Everything that a model file holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from lmrepl.ids import Array
from lmrepl.models.base import Model
from lmrepl.tokens.text_codec import TextCodec


@dataclass(frozen=True)
class Provenance:
    """The text that a model was trained on, without the text."""

    corpus: str
    hash: str
    words: int
    min_count: int = 1
    max_vocab: int | None = None


@dataclass(frozen=True)
class Bundle:
    codec: TextCodec
    model: Model
    # Each text, oldest first: none for an imported model, perhaps several for a mixed or resumed one.
    provenance: tuple[Provenance, ...] = ()
    # The texts that the file keeps, as ids with their markers, by the hash in each one's provenance.
    texts: Mapping[str, Array] = field(default_factory=dict)


def hash_ids(ids: Array) -> str:
    from hashlib import sha256

    return sha256(np.ascontiguousarray(ids, "<i4").data).hexdigest()
