"""The tokeniser. It reads one chunk, a run of text between white space, and never looks outside it.

A text has far fewer distinct chunks than words, so the bulk way reads each only once.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

from lmrepl.errors import CorpusError
from lmrepl.ids import MARKERS, UNKNOWN
from lmrepl.tokens import boundaries
from lmrepl.tokens.characters import (
    DASH,
    ELLIPSIS,
    EMOJI,
    FLAG_HALF,
    HAN,
    INVISIBLE,
    LETTER,
    MARK,
    PAIRS,
    SPACE,
    is_han,
    is_unspaced,
    shape,
)
from lmrepl.tokens.markers import MARKER_OF, SENTENCE_MARKERS


class Chunk(NamedTuple):
    tokens: Sequence[str]  # normalised; "" for a piece that is dropped
    pieces: Sequence[str]  # what each token was typed as; joined, they are the chunk
    starts: Sequence[int]  # the tokens that begin a sentence inside the chunk
    head: int
    tail: int


ChunkReader: TypeAlias = Callable[[str], Chunk]

ABBREVIATIONS = boundaries.TITLES | boundaries.FINAL_ABBREVIATIONS
ELISIONS = "tis|twas|twere|twill|twould|em|til|twixt|tween|gainst|mongst|(?:s|t|d|m|re|ve|ll)$|[0-9]0s"
_NOT_POSSESSIVE = frozenset(("yes", "this", "is", "was", "has", "his", "us", "as"))
_MAX_COMPOSED = 1000
_WIDE = dict(zip(",.?!:;", "，。？！：；", strict=True))
_SAME_TOKEN = {"．": "。", "｡": "。", "„": "“", "‚": "‘", "``": "“", "''": "”"}
_STRAIGHT = str.maketrans("“”„‘’ʼ", "\"\"\"'''")


def read_words(chunk: str, fold_case: bool) -> Chunk:
    pieces = _cut(chunk) if chunk.isascii() else _segment_chinese(_cut(chunk))
    tokens = _normalise(pieces)
    starts = () if chunk.isascii() else boundaries.inner_starts(tokens)
    head, tail = boundaries.head_of(tokens), boundaries.tail_of(tokens)
    return Chunk([token.lower() for token in tokens] if fold_case else tokens, pieces, starts, head, tail)


def read_characters(chunk: str, fold_case: bool) -> Chunk:
    """The chunk's characters, after a SPACE that is dropped where a sentence starts."""
    words = _cut(chunk)
    normal = _normalise(words)
    word_starts = set(boundaries.inner_starts(normal))
    tokens, pieces, starts = [SPACE if any(normal) else ""], [""], []
    for place, (word, token) in enumerate(zip(words, normal, strict=True)):
        if place in word_starts:
            starts.append(len(tokens))
        if token in ("", "。", MARKERS[UNKNOWN]):
            tokens.append(token)
            pieces.append(word)
            continue
        for piece in _clusters(word):
            characters = _clean(piece).translate(_STRAIGHT)
            characters = characters.lower() if fold_case else characters
            # An accent that has no composed form is a token too, with an empty span.
            tokens += characters or [""]
            pieces += [piece, *[""] * (len(characters) - 1)]
    return Chunk(tokens, pieces, starts, boundaries.head_of(normal), boundaries.tail_of(normal))


@cache
def _token_pattern() -> re.Pattern[str]:
    """Matches a shape. Every character falls in some token, and nothing is scanned twice."""
    first = f"[A-Za-z0-9{LETTER}]"
    letters = f"{first}[A-Za-z0-9{LETTER}{MARK}\u200d{INVISIBLE}]*"
    joiner = r"(?:[-'&@/]|_+|\.(?![A-Z][a-z])|(?<=[0-9])[,:．](?=[0-9]))"
    return re.compile(
        rf"""
          (?:https?://|ftp://|www\.)[!#-&*-;=?-Z_a-z~{LETTER}{MARK}]*[A-Za-z0-9/=\#{LETTER}{MARK}]
        | __[a-z]+(?:_[a-z]+)*__(?:\(\))?
        | (?:^[-.](?=[0-9])|^[\#@])?{letters}(?:{joiner}{letters})*(?:(?:\+\+|\#|\(\))(?!{first}))?
        | {HAN}+
        | \x1b\[[0-9;]{{0,30}}m
        | </?[A-Za-z][A-Za-z0-9]*>  |  ^:[a-z_]+:  |  ^[:;]-?[()DP]$
        | (?<![.,;:!?])'(?i:{ELISIONS})(?!{first})
        | {FLAG_HALF}{{2}}  |  {EMOJI}{MARK}*(?:\u200d{EMOJI}{MARK}*)*
        | --+ | {DASH}+ | \.\.+ | {ELLIPSIS}+ | _+ | \*+ | `` | ^''$
        | .{MARK}*
        """,
        re.VERBOSE | re.DOTALL,
    )


def _cut(chunk: str) -> list[str]:
    """Words, runs of Chinese and marks, as typed."""
    if chunk.isascii():
        pieces = [chunk] if chunk.isalnum() else _token_pattern().findall(chunk)
    else:
        pieces = [chunk[match.start() : match.end()] for match in _token_pattern().finditer(shape(chunk))]
    if "." not in pieces and "'" not in pieces and "’" not in pieces:
        return pieces
    joined = pieces[:1]
    quoted = pieces[0] in ("'", "‘", "`")
    for piece in pieces[1:]:
        word = joined[-1]
        if (piece == "." and _is_abbreviation(word)) or (
            piece in ("'", "’") and not quoted and _takes_apostrophe(word)
        ):
            joined[-1] += piece
        else:
            joined.append(piece)
            quoted = quoted or piece in ("'", "‘", "`")
    return joined


def _is_abbreviation(word: str) -> bool:
    if len(word) == 1:
        return word.isupper() and word != "I"  # an initial
    dotted = len(word) % 2 == 1 and word[::2].isalpha() and not word[1::2].strip(".")  # U.S, e.g
    return dotted or f"{word.lower()}." in ABBREVIATIONS


def _takes_apostrophe(word: str) -> bool:
    """Whether a mark after the word is that of "the girls' room" or "o' the", and not a quote."""
    word = word.lower()
    return word in ("o", "th", "i") or (word[-1] == "s" and word not in _NOT_POSSESSIVE)


def _segment_chinese(pieces: list[str]) -> list[str]:
    words = []
    for piece in pieces:
        if piece >= "\u3400" and len(piece) > 1 and is_han(piece[0]):
            try:
                import rjieba
            except ImportError:
                raise CorpusError(
                    "Finding Chinese words needs rjieba; run `pip install rjieba`, or use --unit char."
                ) from None

            words += rjieba.cut(piece)
        else:
            words.append(piece)
    return words


def _normalise(pieces: list[str]) -> list[str]:
    """Each piece's token, with its case."""
    tokens: list[str] = []
    quoted = in_backticks = False
    for place, piece in enumerate(pieces):
        if piece.isalnum() and (piece.isascii() or is_han(piece[0])):
            tokens.append(piece)
            continue
        before = pieces[place - 1][-1] if place else ""
        after = pieces[place + 1][0] if place + 1 < len(pieces) else ""
        if piece in _WIDE:
            token = _WIDE[piece] if is_han(before) else piece
        elif piece in ('"', "“", "”"):
            quoted = _opens(piece, before, after, quoted)
            token = "“" if quoted else "”"
        elif piece in ("'", "‘", "’", "`"):
            token = "‘" if _opens(piece, before, after, in_backticks) else "’"
            in_backticks = piece == "`" and token == "‘"
        elif piece == "-" and (is_unspaced(before) or is_unspaced(after)):
            # Chinese has no hyphen: this is a dash, or what old conversions made of a closing ’.
            token, in_backticks = "’" if in_backticks else DASH, False
        else:
            token = _plain_token(piece, before, after)
        tokens.append(token)
    return tokens


def _opens(quote: str, before: str, after: str, quoted: bool) -> bool:
    """Whether a quote opens, from the characters beside it; `quoted` if one is open in this chunk."""
    if quote in "”’":
        return False
    if not before or before in PAIRS or before == "：":
        return after not in (",", ".", ";", "!", "?")
    if not (after.isalnum() or after in PAIRS or after in ("_", "'", '"')):
        return False  # German closes with “
    if quote in "“‘" or (quote == "`" and not quoted):
        return True
    if before in "\"'-—":
        return after.isalnum()
    return not quoted and after.isalnum() and before not in ".!?。．！？"


def _plain_token(piece: str, before: str, after: str) -> str:
    if marker := MARKER_OF.get(piece):
        return "" if marker in SENTENCE_MARKERS else marker
    if not piece.strip("_\0") or piece.startswith("\x1b["):
        return ""
    if piece[0] == "*":  # emphasis at a word's edge; anywhere else, a sign
        return "" if (before or after) and not (before.isdigit() and after.isdigit()) else piece
    if piece.startswith(("--", DASH, "―")):
        return DASH
    if piece.startswith(("..", ELLIPSIS)):
        return ELLIPSIS
    return _SAME_TOKEN.get(piece) or _clean(piece).translate(_STRAIGHT)


def _clean(piece: str) -> str:
    """Composed, without invisible characters, and fit to be written as UTF-8."""
    if piece.isascii():
        return piece
    if not piece.isprintable():
        piece = "".join(
            "\ufffd" if "\ud800" <= char <= "\udfff" else char
            for char, kind in zip(piece, shape(piece), strict=True)
            if kind != INVISIBLE
        )
    # Normalising takes quadratic time on a long run of accents.
    return unicodedata.normalize("NFC", piece) if len(piece) <= _MAX_COMPOSED else piece


def _clusters(word: str) -> list[str]:
    """Each character with the accents that follow it."""
    if word.isascii():
        return list(word)
    return [word[match.start() : match.end()] for match in re.finditer(f"(?s).{MARK}*", shape(word))]


def written_form(token: str, piece: str) -> str:
    """How a sample should show a token that was typed as `piece`."""
    if piece == token or (piece.isascii() and piece.lower() == token):  # nearly every word
        return piece
    if token in ("“", "”", "‘", "’"):
        return piece if piece in ('"', "'") else token
    if token in (DASH, ELLIPSIS):
        return piece if 1 < len(piece) <= 3 else token
    form = _clean(piece).replace("‘", "’")
    return form if form.lower().translate(_STRAIGHT) == token.lower() else token
