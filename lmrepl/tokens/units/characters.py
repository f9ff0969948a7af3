"""Tokens that are single characters."""

from collections.abc import Sequence
from functools import partial

from lmrepl.tokens.characters import SPACE
from lmrepl.tokens.detokeniser import CharacterPage, Page
from lmrepl.tokens.token import Token
from lmrepl.tokens.tokeniser import ChunkReader, read_characters
from lmrepl.tokens.units.words import ContextOf, Words


class Characters(Words):
    tokens_per_word = 5
    space = SPACE

    def corpus_reader(self, raw: bool = False) -> ChunkReader:
        return partial(read_characters, self.options.language, self.options.folds_case)

    def as_typed(self, token: Token, line: str) -> str:
        return SPACE if token.text == SPACE else line[token.start : token.end]

    def page(self, prefix: str, typed: list[Token]) -> Page:
        return CharacterPage(prefix, self.spellings, self.options.language)

    def half_typed(self, text: str, context_of: ContextOf, raw: bool, ends: Sequence[int]) -> None:
        return None
