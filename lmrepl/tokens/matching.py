"""Ordinary typing, bent to fit the vocabulary of a pretokenized model (`--input raw`)."""

import re
from itertools import accumulate

from lmrepl.tokens.markers import SENTENCE_MARKERS
from lmrepl.tokens.marks import DASH, ELLIPSIS
from lmrepl.tokens.rules import VERSION_1
from lmrepl.tokens.tokeniser import Chunk, read_words
from lmrepl.tokens.vocabulary import Vocabulary

# What other tokenisers make of a mark, in order of preference.
_OTHER_FORMS = {
    "“": ('"', "``"),
    "”": ('"', "''"),
    "‘": ("`", "'"),
    "’": ("'",),
    DASH: ("--", "-"),
    ELLIPSIS: ("...",),
    "(": ("-LRB-",),
    ")": ("-RRB-",),
}
# The Penn Treebank has "do n't" and "it 's"; WikiText has "don 't" and "well @-@ known".
_CUTS = (r"(?i)(?=n't$)", r"(?='[A-Za-z]*$)", r"(?<=')", r"(-)", r"([.,])")


def read_matching(chunk: str, vocabulary: Vocabulary) -> Chunk:
    """What the vocabulary knows stays whole; the rest changes case or is split until it matches."""
    read = read_words(VERSION_1, False, chunk)  # the vocabulary, not a language, says where to cut
    if chunk in SENTENCE_MARKERS:
        return read
    if known := _find(chunk, vocabulary):
        return Chunk([known], [chunk], (), read.head, read.tail)
    matches = [_match(*pair, vocabulary) for pair in zip(read.tokens, read.surfaces, strict=True)]
    places = [0, *accumulate(map(len, matches))]
    tokens, surfaces = zip(*(pair for match in matches for pair in match), strict=True)
    return Chunk(tokens, surfaces, [places[start] for start in read.starts], read.head, read.tail)


def _find(word: str, vocabulary: Vocabulary) -> str:
    """The spelling of a word that the vocabulary has, or ""."""
    variants = dict.fromkeys(
        (word, word.lower(), word.upper(), word.capitalize(), *_OTHER_FORMS.get(word, ()))
    )
    return next(
        (spelling for spelling in variants if spelling in vocabulary and spelling not in SENTENCE_MARKERS), ""
    )


def _match(token: str, surface: str, vocabulary: Vocabulary) -> list[tuple[str, str]]:
    """(token, surface) pairs for one ordinary token."""
    if not token:
        return [("", surface)]
    if known := _find(token, vocabulary) or _find(surface, vocabulary):
        return [(known, surface)]
    if not any(map(str.isalnum, token)):
        # A speech model or the Penn Treebank has no punctuation: there it is no word, rather than a rare one.
        is_punctuation = token in _OTHER_FORMS or token in ".,;:!?"
        dropped = is_punctuation and "." not in vocabulary and "," not in vocabulary
        return [("" if dropped else token, surface)]
    if re.fullmatch(r"[0-9][0-9.,]*", token) and "N" in vocabulary and "A" not in vocabulary:
        return [("N", surface)]  # the only capital of the Penn Treebank stands for any number
    if len(token) == len(surface):
        for pattern in _CUTS:
            parts = [part for part in re.split(pattern, token) if part]
            found = [_find_part(part, vocabulary) for part in parts] if len(parts) > 1 else [""]
            # An unknown name still sheds its "'s".
            if all(found) or (len(parts) == 2 and found[1].lower() == "'s"):
                ends = accumulate(map(len, parts))
                return [
                    (spelling or part, surface[end - len(part) : end])
                    for spelling, part, end in zip(found, parts, ends, strict=True)
                ]
    return [(token, surface)]


def _find_part(part: str, vocabulary: Vocabulary) -> str:
    return f"@{part}@" if part in ("-", ".", ",") and f"@{part}@" in vocabulary else _find(part, vocabulary)
