"""What spelling says about rhyme. There is no dictionary, so where spelling is in doubt it says no."""

import re
from functools import lru_cache

_VOWELS = "aeiouyàáâãäåæèéêëìíîïòóôõöøùúûüýœаеёиоуыэюяαεηιουωάέήίόύώ"
# A syllable is the consonants before it, and its rime: the vowels and what follows them.
_NUCLEUS = re.compile(rf"(?!(?<=q)u|\Ay[aeiou])[{_VOWELS}]+")
_SILENT_E = re.compile(rf"(?:[^{_VOWELS}]e|[^{_VOWELS}cgsxzh]es|[^{_VOWELS}td]ed)\Z")
# English endings that are said in two ways, as in "love" and "move", or "town" and "grown".
_TWO_SOUNDS = re.compile(
    r"""(?x) (?: [aeio] | a(?:s|r|re|ve|nt|rm|id|ys|ste|fe) | e(?:a[rdtk]|ath|re|y|ight) | i(?:s|e|nd|ve|nce)
    | o(?:w[nl]?|[vnms]e|o[dtrls]e?|u(?:gh|[rlp]|th|ld)?|[enfmr]|r[dkm]|st|th|ss|ll|mb) | u(?:ll|t|sh)
    ) (?:'?s|(?<!\Ae)e?d)?"""
)
# Longer words that mislead: "river" and "driver", "water" and "later", "family" and "happily".
_TWO_STRESSES = re.compile(
    rf"[aio](?:v|t|th)ers?\Z|evens?\Z|(?:[{_VOWELS}]+[^{_VOWELS}]+){{2}}(?:a?y|ies|e[ds]|ness|ing)\Z"
)
# "Want", "what", "worse" and a few common words have another vowel than their spelling shows.
_OTHER_VOWEL = re.compile(r"(?:w|wh)a[^ykivl]|qua|wor|\A(?:shall|been|wounds?)\Z")
_LAST_WORD = re.compile(r"([^\W\d_]+(?:['’][^\W\d_]+)*)\W*\Z")


def last_word(line: str) -> str:
    """In small letters; empty if the line does not end in a word."""
    found = _LAST_WORD.search(line[-80:].lower())
    return found[1].replace("’", "'") if found else ""


def _syllables(word: str) -> list[int]:
    """Where the vowels of each syllable begin."""
    starts = [nucleus.start() for nucleus in _NUCLEUS.finditer(word)]
    return starts[:-1] if len(starts) > 1 and _SILENT_E.search(word) else starts


def ending(word: str) -> str:
    """From its last spoken vowel on: "ight" of "tonight", and "ore" of "shore"."""
    return word[(_syllables(word) or [0])[-1] :]


def is_echo(one: str, other: str) -> bool:
    """Whether they are too alike to be a rhyme: the same word, "sea" and "see", or "day" and "today"."""
    same = sound(one) == sound(other)
    stems = (word.removesuffix(sound(word).lstrip("-") if same else ending(word)) for word in (one, other))
    return len({re.split(f"[{_VOWELS}]", stem)[-1] for stem in stems}) == 1


@lru_cache(1 << 16)
def sound(word: str) -> str:
    """Equal for words that are sure to rhyme: a dash and their last letters, or else the word itself."""
    starts = _syllables(word)
    if len(starts) > 1:  # the stress may be on either syllable, so both must agree
        return word if _TWO_STRESSES.search(word) else "-" + word[starts[-2] :]
    is_doubtful = not starts or _TWO_SOUNDS.fullmatch(ending(word)) or _OTHER_VOWEL.search(word)
    return word if is_doubtful else "-" + ending(word)


def last_consonant(word: str) -> str:
    """Roughly as it is said; empty after a vowel. Words that differ in it do not rhyme."""
    spoken = re.sub(rf"gh|(?<=m)b\Z|[{_VOWELS}wh']", "", ending(word))
    return spoken[-1:].translate(str.maketrans("zcxt", "sssd"))
