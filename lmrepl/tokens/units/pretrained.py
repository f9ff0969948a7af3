"""The subwords of a pretrained model, which spell any text just as it stands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from lmrepl.tokens.marks import is_finished
from lmrepl.tokens.subwords import Subwords
from lmrepl.tokens.units.subword import SubwordUnit

if TYPE_CHECKING:
    from lmrepl.tokens.traits import Traits

_BLANKS = str.maketrans(" \n\r\t", "␣↵␍⇥")


class PretrainedSubwords(SubwordUnit):
    def __init__(self, subwords: Subwords, special_ids: Sequence[int]) -> None:
        self.subwords, self._special_ids = subwords, special_ids

    def spell(self, id: int) -> str:
        """Without the space that begins a word."""
        text = self.subwords.show(id)
        return self.visible(text if text.isspace() else text.removeprefix(" "))

    def visible(self, text: str) -> str:
        return text.translate(_BLANKS)

    def find_traits(self) -> Traits:
        from lmrepl.tokens.traits import Traits

        subwords = self.subwords
        special = ~subwords.is_token
        special[list(self._special_ids)] = True
        texts = [content.decode(errors="ignore") for content in subwords.token_bytes]
        lexical = np.array([any(map(str.isalnum, text)) for text in texts]) & ~special
        return Traits(
            special=special,
            lexical=lexical,
            utf8=[
                b"" if is_special else content
                for content, is_special in zip(subwords.token_bytes, special, strict=True)
            ],
            ends_in_word=subwords.ends_in_word & ~special,
            continues_word=subwords.continues_word & ~special,
            opens_line=np.array([text[:1] == " " for text in texts]) == subwords.marks_first_word,
            stops=np.array([is_finished(text) for text in texts]),
            words=(lexical & subwords.begins_word).astype(int),
            characters=np.where(special, 0, [len(text) for text in texts]),
        )
