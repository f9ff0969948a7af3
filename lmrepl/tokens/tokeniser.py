"""The tokeniser. It reads one chunk, a run of text between white space, and never looks outside it.

A text has far fewer distinct chunks than words, so the bulk way reads each only once.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple, TypeAlias

from lmrepl.ids import MARKERS, UNKNOWN
from lmrepl.tokens.characters import (
    EMOJI,
    FLAG_HALF,
    HAN,
    INVISIBLE,
    LETTER,
    MARK,
    SPACE,
    is_han,
    is_unspaced,
    shape,
)
from lmrepl.tokens.chinese import cut_words
from lmrepl.tokens.markers import MARKER_OF, SENTENCE_MARKERS
from lmrepl.tokens.marks import DASH, ELLIPSIS, PAIRS
from lmrepl.tokens.rules import Rules
from lmrepl.tokens.sentence_ends import head_of, inner_starts, tail_of


class Chunk(NamedTuple):
    tokens: Sequence[str]  # normalised; "" for a surface that is dropped
    surfaces: Sequence[str]  # each token's surface form, as typed; joined, they are the chunk
    starts: Sequence[int]  # the tokens that begin a sentence inside the chunk
    head: int
    tail: int


ChunkReader: TypeAlias = Callable[[str], Chunk]

# Twice as quick as Chunk(...), which runs Python code.
_chunk: Callable[[tuple[object, ...]], Chunk] = partial(tuple.__new__, Chunk)
# Matches a chunk in which `_normalise` would change nothing: no quote, dash, ellipsis, emphasis or marker.
_is_normal = re.compile(r"[A-Za-z0-9]+(?:-[A-Za-z0-9]+)*[,.;:!?]?").fullmatch

_MAX_COMPOSED = 1000
_WIDE = dict(zip(",.?!:;", "，。？！：；", strict=True))
_SAME_TOKEN = {"．": "。", "｡": "。", "„": "“", "‚": "‘", "``": "“", "''": "”"}
_OPENING = dict(zip("«»‹›“‘", "««‹‹“‘", strict=True))
_STRAIGHT = str.maketrans("“”„‘’ʼ", "\"\"\"'''")


def read_words(rules: Rules, fold_case: bool, chunk: str) -> Chunk:
    surfaces = _cut(chunk, rules)
    starts: Sequence[int] = ()
    if chunk.isascii():
        tokens = surfaces if _is_normal(chunk) else _normalise(surfaces, rules)
    else:
        surfaces = _segment_chinese(surfaces, rules.names)
        tokens = _normalise(surfaces, rules)
        starts = inner_starts(tokens)
    head, tail = head_of(tokens, rules), tail_of(tokens, rules)
    return _chunk(([*map(rules.lower, tokens)] if fold_case else tokens, surfaces, starts, head, tail))


def read_characters(rules: Rules, fold_case: bool, chunk: str) -> Chunk:
    """The chunk's characters, after a SPACE that is dropped where a sentence starts."""
    words = _cut(chunk, rules)
    normal = _normalise(words, rules)
    word_starts = set(inner_starts(normal))
    tokens, surfaces, starts = [SPACE if any(normal) else ""], [""], []
    for place, (word, token) in enumerate(zip(words, normal, strict=True)):
        if place in word_starts:
            starts.append(len(tokens))
        if token in ("", "。", MARKERS[UNKNOWN]):
            tokens.append(token)
            surfaces.append(word)
            continue
        for surface in _clusters(word):
            characters = _clean(surface).translate(_STRAIGHT)
            characters = rules.lower(characters) if fold_case else characters
            # An accent that has no composed form is a token too, with an empty span.
            tokens += characters or [""]
            surfaces += [surface, *("" for _ in characters[1:])]
    return Chunk(tokens, surfaces, starts, head_of(normal, rules), tail_of(normal, rules))


@cache
def _token_pattern(own_tokens: str, elisions: str) -> re.Pattern[str]:
    """Matches a shape. Every character falls in some token, and nothing is scanned twice."""
    first = f"[A-Za-z0-9{LETTER}]"
    letters = f"{first}[A-Za-z0-9{LETTER}{MARK}\u200d{INVISIBLE}]*"
    joiner = r"(?:[-'&@/]|_+|\.(?![A-Z][a-z])|(?<=[0-9])[,:．](?=[0-9]))"
    return re.compile(
        rf"""
          [A-Za-z]+(?=[,.;:!?]?$)  |  [,.;:!?]$  # by far the commonest, so tried first
        | {own_tokens}
        | (?:https?://|ftp://|www\.)[!#-&*-;=?-Z_a-z~{LETTER}{MARK}]*[A-Za-z0-9/=\#{LETTER}{MARK}]
        | __[a-z]+(?:_[a-z]+)*__(?:\(\))?
        | (?:^[-.](?=[0-9])|^[\#@])?{letters}(?:{joiner}{letters})*(?:(?:\+\+|\#|\(\))(?!{first}))?
        | {HAN}+
        | \x1b\[[0-9;]{{0,30}}m
        | </?[A-Za-z][A-Za-z0-9]*>  |  ^:[a-z_]+:  |  ^[:;]-?[()DP]$
        | (?<![.,;:!?])'(?i:{elisions})(?!{first})
        | {FLAG_HALF}{{2}}  |  {EMOJI}{MARK}*(?:\u200d{EMOJI}{MARK}*)*
        | --+ | {DASH}+ | \.\.+ | {ELLIPSIS}+ | _+ | \*+ | `` | ^''$
        | .{MARK}*
        """,
        re.VERBOSE | re.DOTALL,
    )


def _cut(chunk: str, rules: Rules) -> list[str]:
    """Words, runs of Chinese and marks, as typed."""
    if chunk.isalnum() and chunk.isascii():
        return [chunk]
    pattern = _token_pattern(rules.own_tokens, rules.elisions)
    if chunk.isascii():
        surfaces = pattern.findall(chunk)
    else:
        surfaces = [chunk[match.start() : match.end()] for match in pattern.finditer(shape(chunk))]
    if "." not in surfaces and "'" not in surfaces and "’" not in surfaces:
        return surfaces
    joined = surfaces[:1]
    quoted = surfaces[0] in ("'", "‘", "`")
    for surface in surfaces[1:]:
        word = joined[-1]
        if (surface == "." and _is_abbreviation(word, rules)) or (
            surface in ("'", "’") and not quoted and rules.takes_apostrophe(rules.lower(word))
        ):
            joined[-1] += surface
        else:
            joined.append(surface)
            quoted = quoted or surface in ("'", "‘", "`")
    return joined


def _is_abbreviation(word: str, rules: Rules) -> bool:
    with_stop = f"{rules.lower(word)}."
    if with_stop in rules.titles or with_stop in rules.final_abbreviations or with_stop in rules.short_forms:
        return True
    if rules.ordinal and rules.ordinal.fullmatch(word):
        return True
    if len(word) == 1:
        return word.isupper() and word != "I"  # an initial
    return len(word) % 2 == 1 and word[::2].isalpha() and not word[1::2].strip(".")  # U.S, e.g


def _segment_chinese(surfaces: list[str], names: tuple[str, ...]) -> list[str]:
    words = []
    for surface in surfaces:
        is_run = surface >= "\u3400" and len(surface) > 1 and is_han(surface[0])
        words += cut_words(surface, names) if is_run else [surface]
    return words


def _normalise(surfaces: list[str], rules: Rules) -> list[str]:
    """Each surface's token, with its case."""
    tokens: list[str] = []
    quoted = in_backticks = False
    for place, surface in enumerate(surfaces):
        if surface.isalnum() and (surface.isascii() or is_han(surface[0])):
            tokens.append(surface)
            continue
        before = surfaces[place - 1][-1] if place else ""
        after = surfaces[place + 1][0] if place + 1 < len(surfaces) else ""
        if surface in _WIDE:
            token = _WIDE[surface] if is_han(before) else surface
        elif surface in rules.quotes_by_place and (before or after):
            leads = not before or tokens[-1] in PAIRS or before in ":/-–—"
            opens = leads and after and surfaces[place + 1] not in ",.;:!?"
            token = _OPENING[surface] if opens else PAIRS[_OPENING[surface]]
        elif surface in ('"', "“", "”"):
            quoted = _opens(surface, before, after, quoted)
            token = "“" if quoted else "”"
        elif surface in ("'", "‘", "’", "`"):
            token = "‘" if _opens(surface, before, after, in_backticks) else "’"
            in_backticks = surface == "`" and token == "‘"
        elif surface == "-" and (is_unspaced(before) or is_unspaced(after)):
            # Chinese has no hyphen: this is a dash, or what old conversions made of a closing ’.
            token, in_backticks = "’" if in_backticks else DASH, False
        else:
            token = _plain_token(surface, before, after)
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


def _plain_token(surface: str, before: str, after: str) -> str:
    if marker := MARKER_OF.get(surface):
        return "" if marker in SENTENCE_MARKERS else marker
    if not surface.strip("_\0") or surface.startswith("\x1b["):
        return ""
    if surface[0] == "*":  # emphasis at a word's edge; anywhere else, a sign
        return "" if (before or after) and not (before.isdigit() and after.isdigit()) else surface
    if surface.startswith(("--", DASH, "―")):
        return DASH
    if surface.startswith(("..", ELLIPSIS)):
        return ELLIPSIS
    return _SAME_TOKEN.get(surface) or _clean(surface).translate(_STRAIGHT)


def _clean(surface: str) -> str:
    """Composed, without invisible characters, and fit to be written as UTF-8."""
    if surface.isascii():
        return surface
    if not surface.isprintable():
        surface = "".join(
            "\ufffd" if "\ud800" <= char <= "\udfff" else char
            for char, kind in zip(surface, shape(surface), strict=True)
            if kind != INVISIBLE
        )
    # Normalising takes quadratic time on a long run of accents.
    return unicodedata.normalize("NFC", surface) if len(surface) <= _MAX_COMPOSED else surface


def _clusters(word: str) -> list[str]:
    """Each character with the accents that follow it."""
    if word.isascii():
        return list(word)
    return [word[match.start() : match.end()] for match in re.finditer(f"(?s).{MARK}*", shape(word))]


def spelling_of(rules: Rules, token: str, surface: str) -> str:
    """How a sample should show a token that was typed as `surface`."""
    if surface == token or (surface.isascii() and surface.lower() == token):  # nearly every word
        return surface
    if rules.keeps_typography and surface in ("„", "‚", *rules.quotes_by_place):
        return surface
    if token in ("“", "”", "‘", "’"):
        return surface if surface in ('"', "'") else token
    if token in (DASH, ELLIPSIS):
        return surface if 1 < len(surface) <= 3 else token
    spelling = _clean(surface).replace("‘", "’")
    return spelling if rules.lower(spelling).translate(_STRAIGHT) == rules.lower(token) else token
