"""The training texts of a model that are at hand."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from lmrepl.formats.bundle import Bundle, hash_ids
from lmrepl.ids import START, Array, Sentences

if TYPE_CHECKING:
    from lmrepl.tasks.copies import CopyFinder
    from lmrepl.tasks.writing.material import Material
    from lmrepl.tokens.codec import Codec


class TextsAtHand:
    """It never changes, so what is worked out from the texts can be kept."""

    def __init__(self, bundle: Bundle, ids: Mapping[str, Array], genre: str | None = None) -> None:
        self.bundle = bundle
        # In the model's ids, with markers, by the hash in each one's provenance.
        self.ids = {each.hash: ids[each.hash] for each in bundle.provenance if each.hash in ids}
        self.genre = genre or bundle.codec.genre

    @cached_property
    def sequences(self) -> Sentences | None:
        """As the model read them: for a document model, a row is a document."""
        if not self.ids:
            return None
        texts = [text.astype(np.int32, copy=False) for text in self.ids.values()]
        ids = texts[0] if len(texts) == 1 else np.concatenate(texts)
        return Sentences(ids, np.append(np.flatnonzero(ids == START), len(ids)))

    @cached_property
    def sentences(self) -> Sentences | None:
        return self.sequences and by_sentence(self.bundle.codec, self.sequences)

    @cached_property
    def copies(self) -> CopyFinder | None:
        from lmrepl.tasks.copies import CopyFinder
        from lmrepl.tasks.lexicon import lexicon_of

        if self.sentences is None:
            return None
        return CopyFinder(lexicon_of(self.sentences, self.bundle.codec.traits))

    @cached_property
    def material(self) -> Material:
        from lmrepl.tasks.writing.material import Material

        return Material(self.bundle.codec, self.bundle.model, self.sentences, self.genre)


def by_sentence(codec: Codec, text: Sentences) -> Sentences:
    """A text is hashed in this form, so that it is the same text whatever a model's context."""
    if not codec.breaks:
        return text
    from lmrepl.tokens.edges import part_sentences

    return part_sentences(text, codec.breaks)


def training_hash(bundle: Bundle, text: Sentences) -> str | None:
    """The hash of the training text that this is, if it is one."""
    text = by_sentence(bundle.codec, text)
    words = text.predictions - len(text)
    hashes = {each.hash for each in bundle.provenance if each.words == words}
    if not hashes:
        return None
    return next((hash for ids in bundle.model.as_read(text.ids) if (hash := hash_ids(ids)) in hashes), None)
