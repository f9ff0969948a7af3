"""What each token does in running text, as arrays by id, for writing many sentences at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lmrepl.ids import MARKERS, Array
from lmrepl.tokens.characters import MARK, SPACE, is_letter, shape
from lmrepl.tokens.languages import ELIDED
from lmrepl.tokens.marks import STOPS
from lmrepl.tokens.options import TextOptions
from lmrepl.tokens.verbatim import character_of


@dataclass(frozen=True)
class Traits:
    special: Array  # (V,) bool: it stands for no text
    lexical: Array  # (V,) bool: it has a letter or a digit
    utf8: Sequence[bytes]  # each token as plain running text, a word with its space; b"" if special
    # A token is part of one word with the next if it ends in a word, and the next continues one.
    ends_in_word: Array  # (V,) bool
    continues_word: Array  # (V,) bool
    opens_line: Array  # (V,) bool: a line's first token may be this one
    stops: Array  # (V,) bool: a full stop, a question mark or the like
    words: Array  # (V,) how many words it adds to a text
    characters: Array  # (V,) about how many characters it adds, with its space


def traits_of(tokens: Sequence[str], options: TextOptions, spacing: Sequence[str] = ()) -> Traits:
    ids = {token: id for id, token in enumerate(tokens)}
    lexical = np.array([token.isalnum() or any(map(str.isalnum, token)) for token in tokens])
    lexical[: len(MARKERS)] = False

    def among(marks: Sequence[str]) -> Array:
        return np.isin(np.arange(len(tokens)), [ids[mark] for mark in marks if mark in ids])

    in_word = np.zeros(len(tokens), bool)
    utf8 = [f" {token}".encode(errors="surrogatepass") for token in tokens]
    if options.unit == "char":
        texts = list(map(character_of, tokens))
        utf8 = [text.encode(errors="surrogatepass") for text in texts]
        in_word = np.array([len(text) == 1 and (is_letter(text) or shape(text) == MARK) for text in texts])
        words, spaces = among([SPACE]), np.zeros(len(tokens), int)
    elif options.pretokenized:
        words = spaces = np.arange(len(tokens)) >= len(MARKERS)
    else:
        words = lexical & ~among([*ELIDED, *map(str.capitalize, ELIDED)])  # "l'école" is one word to a reader
        spaces = (words & np.array([token < "\u3000" for token in tokens])).astype(int)
        for habit in spacing:
            spaces += habit.count(" ") * among([habit.strip()])
    characters = np.fromiter(map(len, tokens), int, len(tokens)) + spaces
    characters[: len(MARKERS)] = 0
    return Traits(
        special=np.arange(len(tokens)) < len(MARKERS),
        lexical=lexical,
        utf8=[b""] * len(MARKERS) + utf8[len(MARKERS) :],
        ends_in_word=in_word,
        continues_word=in_word,
        opens_line=np.ones(len(tokens), bool),
        stops=among([*STOPS]),
        words=words.astype(int),
        characters=characters,
    )
