"""What subwords share, whether they were learnt here or came with a pretrained model."""

from collections.abc import Sequence

from lmrepl.ids import Array
from lmrepl.tokens.characters import is_letter
from lmrepl.tokens.subwords import Subwords
from lmrepl.tokens.token import Token
from lmrepl.tokens.units.base import Unit


class SubwordUnit(Unit):
    lead_in = "a "
    subwords: Subwords

    def label(self, id: int, before: str) -> str:
        """After "…" if it joins the last word."""
        joins = is_letter(before.rstrip(" ")[-1:]) and is_letter(self.subwords.show(id)[0])
        return ("…" if joins else "") + self.spell(id)

    def as_typed(self, token: Token, line: str) -> str:
        return token.text  # several may share one typed character

    @property
    def word_starts(self) -> Array:
        return self.subwords.begins_word

    def unfinished(self, ids: Sequence[int]) -> Array:
        return self.subwords.ends_in_word[list(ids)]

    def within_word(self, probs: Array) -> Array:
        within: Array = probs * self.subwords.continues_word
        return within
