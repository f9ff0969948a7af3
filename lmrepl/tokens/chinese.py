"""Chinese words: those of rjieba's dictionary, and the names that a corpus itself has taught."""

import re
from collections import Counter
from functools import cache
from types import ModuleType

from lmrepl.errors import CorpusError

_HAN = "\u3400-\u9fff"
# Whoever stands between the start of a clause and a verb of speech is a person: 黛玉笑道：
_SPEAKER = (
    rf"(?<![{_HAN}])([{_HAN}]{{2,3}}?)(?:听了?|见)?[忙便因又也却就乃遂]?[大冷陪微]?"
    r"""[笑怒惊喜叹哭问说答骂叫喊回奏谏]?[道曰说问][:：，,“"]"""
)
# Adverbs, verbs and pronouns that stand in that place too, and are in nobody's name.
_IN_NO_NAME = frozenset(
    "便因又也都却就乃遂忙皆大不笑怒惊喜叹哭问说道曰听见看告叱谓指推依想写奏报来去回在是有"
    "向与和将之的了等们个那这此其你我他她兵军"
)
_FEWEST_CHARACTERS = 2000  # of Chinese in the text
_CLAUSES_SAMPLED = 30_000  # to count mentions in, which takes as long as reading them
_FEWEST_SPEECHES, _FEWEST_MENTIONS = 3, 15
_FEWEST_FOR_A_NOUN = 10  # 鸳鸯 is a duck, unless it speaks often
_NO_NOUNS = frozenset("acdfmprstuv")  # the first letters of rjieba's tags for other parts of speech
_NAME_LENGTHS = (2, 3)


def cut_words(run: str, names: tuple[str, ...]) -> list[str]:
    """The words of a run of Chinese characters. Each of `names` is a word wherever it stands."""
    cut = _segmenter().cut
    parts = _pattern_of(names).split(run) if names else [run]  # every second part is a name
    return [word for place, part in enumerate(parts) for word in ([part] if place % 2 else cut(part))]


def learn_names(text: str) -> tuple[str, ...]:
    """A text's frequent people. Left alone, the segmenter cuts a name anew beside each of its neighbours."""
    runs = [] if text.isascii() else re.findall(f"[{_HAN}]+", text)
    if sum(map(len, runs)) < _FEWEST_CHARACTERS:
        return ()
    text = re.sub(rf"(?<=[{_HAN}])\s*\n\s*", "", text)  # a wrapped line may end inside a name
    speeches = Counter(re.findall(_SPEAKER, text))
    step = len(runs) // _CLAUSES_SAMPLED + 1
    mentions = Counter(_segmenter().cut(" ".join(runs[::step])))
    found = {name for name, count in speeches.items() if _is_a_speaker(name, count)}
    found |= {
        word for word, count in mentions.items() if count * step >= _FEWEST_MENTIONS and _is_a_name(word)
    }
    names = set(filter(_IN_NO_NAME.isdisjoint, found))

    return tuple(sorted(names - _variants(names, text)))


def _variants(names: set[str], text: str) -> set[str]:
    """Such as 林黛玉 and 凤姐儿, so that 黛玉 and 凤姐 are one word throughout.

    司马懿 is none, because 司马 seldom stands alone.
    """
    mentions, variants = cache(text.count), set[str]()
    for short in names:
        longer = [name for name in names if short in name and name != short]
        if longer and 2 * sum(map(mentions, longer)) < mentions(short):
            variants.update(longer)
    return variants


def _is_a_speaker(name: str, speeches: int) -> bool:
    is_listed = len(_segmenter().cut(name, hmm=False)) == 1  # the tag of any other word is a guess
    tag = _tag_of(name) if is_listed else ""
    fewest = _FEWEST_FOR_A_NOUN if tag == "n" else _FEWEST_SPEECHES
    return speeches >= fewest and tag[:1] not in _NO_NOUNS


def _is_a_name(word: str) -> bool:
    return len(word) in _NAME_LENGTHS and _tag_of(word).startswith("nr")


def _tag_of(word: str) -> str:
    """Its part of speech: "n" for a noun, "nr" for a person, and "" if it is not read as one word."""
    (_, tag), *others = _segmenter().tag(word)
    return "" if others else str(tag)


@cache
def _pattern_of(names: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(f"({'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})")


def _segmenter() -> ModuleType:
    try:
        import rjieba
    except ImportError:
        raise CorpusError(
            "Finding Chinese words needs rjieba; run `pip install rjieba`, or use --unit char."
        ) from None
    return rjieba
