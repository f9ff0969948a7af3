"""Kinds of character, shared by the tokeniser and the detokeniser."""

import unicodedata

from lmrepl.tokens.marks import DASH

SPACE = "▁"  # a character model's token for white space

# In a shape, one character stands for each kind that the token pattern tells apart.
LETTER, MARK, HAN, EMOJI, FLAG_HALF, INVISIBLE = "é", "\u0301", "中", "☺", "🇦", "\u200b"
_LOOKALIKES = {"‘": "'", "’": "'", "ʼ": "'", "‐": "-", "‑": "-", "―": DASH, "\u200c": MARK}


def shape(text: str) -> str:
    """The text with each non-ASCII character replaced by its kind's stand-in.

    `re` has no Unicode categories, and character classes that spell them out are slow to compile.
    """
    return text if text.isascii() else text.translate(_STAND_INS)


def is_han(char: str) -> bool:
    return (
        "\u3400" <= char <= "\u9fff"
        or "\uf900" <= char <= "\ufaff"
        or "\U00020000" <= char <= "\U000323af"
        or char == "〇"
    )


def is_letter(char: str) -> bool:
    """Or a digit. Chinese and Japanese close no word with a space, so their characters stand alone."""
    return char.isalnum() and char < "\u2e80"


def is_unspaced(char: str) -> bool:
    """Whether a character is Chinese or Japanese, punctuation included: no space goes beside it."""
    return char >= "\u3000" and (char <= "\u30ff" or "\uff00" <= char <= "\uff9f" or is_han(char))


class _StandIns(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = stand_in = _stand_in(chr(code))
        return stand_in


def _stand_in(char: str) -> str:
    if char.isascii() or char == "\u200d":
        return char
    if char in _LOOKALIKES:
        return _LOOKALIKES[char]
    if is_han(char):
        return HAN
    if "\U0001f1e6" <= char <= "\U0001f1ff":
        return FLAG_HALF
    category = unicodedata.category(char)
    # Skin tones and the tags of regional flags attach to an emoji as accents do to a letter.
    if category[0] == "M" or "\U0001f3fb" <= char <= "\U0001f3ff" or "\U000e0020" <= char <= "\U000e007f":
        return MARK
    if category == "So" or "\U0001f300" <= char <= "\U0001faff":
        return EMOJI
    if category == "Cf":
        return INVISIBLE
    if category == "Nd":
        return "0"
    return LETTER if category[0] in "LN" else char


_STAND_INS = _StandIns()
