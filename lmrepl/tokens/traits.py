"""What each token does in running text, as arrays by id, for writing many sentences at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lmrepl.ids import MARKERS, Array
from lmrepl.tokens.characters import MARK, SPACE, is_letter, shape
from lmrepl.tokens.languages import ELIDED
from lmrepl.tokens.marks import FULL_STOPS, PAIRS, SPEECH, STOPS
from lmrepl.tokens.options import TextOptions
from lmrepl.tokens.verbatim import character_of

# A straight quote opens and closes. The last two pairs are those of pretokenized text.
_PAIRS = [*PAIRS.items(), ('"', '"'), ("``", "''"), ("-LRB-", "-RRB-")]
NO_PAIR = len(_PAIRS)


@dataclass(frozen=True)
class Traits:
    special: Array  # (V,) bool: it stands for no text
    lexical: Array  # (V,) bool: it has a letter or a digit
    utf8: Sequence[bytes]  # each token as plain running text, a word with its space; b"" if special
    # A token is part of one word with the next if it ends in a word, and the next continues one.
    ends_in_word: Array  # (V,) bool
    continues_word: Array  # (V,) bool
    opens_line: Array  # (V,) bool: a line's first token may be this one
    compound: Array  # (V,) bool: a reader might count it as two words, as with "half-past"
    stops: Array  # (V,) bool: a full stop, a question mark or the like
    full_stops: Array  # (V,) bool: those after which no sentence goes on; none among characters ("Mr.")
    words: Array  # (V,) how many words it adds to a text
    characters: Array  # (V,) about how many characters it adds, with its space
    pair: Array  # (V,) the pair of quotes or brackets that it belongs to, or NO_PAIR
    opens: Array  # (V,) bool
    closes: Array  # (V,) bool
    must_close: Array  # (pairs + 1,) bool: those that may not run on into the next sentence


def traits_of(tokens: Sequence[str], options: TextOptions, spacing: Sequence[str] = ()) -> Traits:
    ids = {token: id for id, token in enumerate(tokens)}
    lexical = np.array([token.isalnum() or any(map(str.isalnum, token)) for token in tokens])
    lexical[: len(MARKERS)] = False

    compound = lexical & np.array(["-" in token or "," in token for token in tokens])

    def among(marks: Sequence[str]) -> Array:
        return np.isin(np.arange(len(tokens)), [ids[mark] for mark in marks if mark in ids])

    pair = np.full(len(tokens), NO_PAIR)
    for number, marks in enumerate(_PAIRS):
        pair[[ids[mark] for mark in marks if mark in ids]] = number
    opening, closing = zip(*_PAIRS, strict=True)
    # Only the words of ordinary text are written with their open speech closed for them.
    closed_for_us = SPEECH if options.unit == "word" and not options.pretokenized else ()
    must_close = np.array([*(mark not in closed_for_us for mark in opening), False])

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
    stops = among([*STOPS])
    full_stops = among([*FULL_STOPS] if options.unit == "word" else [])
    return Traits(
        np.arange(len(tokens)) < len(MARKERS),
        lexical,
        [b""] * len(MARKERS) + utf8[len(MARKERS) :],
        in_word,
        in_word,
        np.ones(len(tokens), bool),
        compound,
        stops,
        full_stops,
        words.astype(int),
        characters,
        pair,
        among(opening),
        among(closing),
        must_close,
    )
