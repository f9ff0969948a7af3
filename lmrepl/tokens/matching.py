"""Ordinary typing, bent to fit the vocabulary of a pretokenized model (`--input raw`)."""

import re
from itertools import accumulate

from lmrepl.tokens.characters import DASH, ELLIPSIS
from lmrepl.tokens.markers import SENTENCE_MARKERS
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
    read = read_words(chunk, fold_case=False)
    if chunk in SENTENCE_MARKERS:
        return read
    if known := _find(chunk, vocabulary):
        return Chunk([known], [chunk], (), read.head, read.tail)
    matches = [_match(*pair, vocabulary) for pair in zip(read.tokens, read.pieces, strict=True)]
    places = [0, *accumulate(map(len, matches))]
    tokens, pieces = zip(*(pair for match in matches for pair in match), strict=True)
    return Chunk(tokens, pieces, [places[start] for start in read.starts], read.head, read.tail)


def _find(word: str, vocabulary: Vocabulary) -> str:
    """The form of a word that the vocabulary has, or ""."""
    forms = dict.fromkeys((word, word.lower(), word.upper(), word.capitalize(), *_OTHER_FORMS.get(word, ())))
    return next((form for form in forms if form in vocabulary and form not in SENTENCE_MARKERS), "")


def _match(token: str, piece: str, vocabulary: Vocabulary) -> list[tuple[str, str]]:
    """(token, piece) pairs for one ordinary token."""
    if not token:
        return [("", piece)]
    if known := _find(token, vocabulary) or _find(piece, vocabulary):
        return [(known, piece)]
    if not any(map(str.isalnum, token)):
        # A speech model or the Penn Treebank has no punctuation: there it is no word, rather than a rare one.
        is_punctuation = token in _OTHER_FORMS or token in ".,;:!?"
        dropped = is_punctuation and "." not in vocabulary and "," not in vocabulary
        return [("" if dropped else token, piece)]
    if re.fullmatch(r"[0-9][0-9.,]*", token) and "N" in vocabulary and "A" not in vocabulary:
        return [("N", piece)]  # the only capital of the Penn Treebank stands for any number
    if len(token) == len(piece):
        for pattern in _CUTS:
            parts = [part for part in re.split(pattern, token) if part]
            found = [_find_part(part, vocabulary) for part in parts] if len(parts) > 1 else [""]
            # An unknown name still sheds its "'s".
            if all(found) or (len(parts) == 2 and found[1].lower() == "'s"):
                ends = accumulate(map(len, parts))
                return [
                    (form or part, piece[end - len(part) : end])
                    for form, part, end in zip(found, parts, ends, strict=True)
                ]
    return [(token, piece)]


def _find_part(part: str, vocabulary: Vocabulary) -> str:
    return f"@{part}@" if part in ("-", ".", ",") and f"@{part}@" in vocabulary else _find(part, vocabulary)
