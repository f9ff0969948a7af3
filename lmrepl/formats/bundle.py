"""Everything that a model file holds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.formats.provenance import Provenance as Provenance
from lmrepl.ids import Array
from lmrepl.models.base import Model
from lmrepl.tokens.text_codec import TextCodec

if TYPE_CHECKING:
    from lmrepl.corpus.forms import Form
    from lmrepl.tokens.subword_codec import SubwordCodec


@dataclass(frozen=True)
class Bundle:
    codec: TextCodec | SubwordCodec
    model: Model
    # Each text, oldest first: none for an imported model, perhaps several for a mixed or resumed one.
    provenance: tuple[Provenance, ...] = ()
    # The texts that the file keeps, as ids with their markers, by the hash in each one's provenance.
    texts: Mapping[str, Array] = field(default_factory=dict)
    form: Form | None = None  # who speaks in its corpus, or how that rhymes

    def text_codec(self, needed_by: str) -> TextCodec:
        """The codec, for a command or a flag that works only on words and characters."""
        if not isinstance(self.codec, TextCodec):
            raise OptionError(
                f"{needed_by} needs a model of words or characters, and {self.model.describe().name} has "
                "subwords of its own; name another model."
            )
        return self.codec


def hash_ids(ids: Array) -> str:
    from hashlib import sha256

    return sha256(np.ascontiguousarray(ids, "<i4").data).hexdigest()
