"""Which language's rules suit a text, judged from a sample of its words."""

import re
from collections import Counter

from lmrepl.tokens.chinese import learn_names
from lmrepl.tokens.languages import COLLOQUIAL, ELIDED, EMOTICON, MENTION, drops_its_g, word_set
from lmrepl.tokens.options import RuleSet

SAMPLE_CHARACTERS = 24_000
_RUNS = 24
# With the apostrophe of "l'eau" or "walkin'", but not that of "it's" or "c'mon".
_WORD = r"\w+(?:'(?![b-dfgj-np-tv-xz]))?|[¿¡]"
_LEAST_SHARE = 0.08  # of a sample's words; running text in a language has about three times as many

# Common words that are rare in the other languages. English also stands for those with no rules here,
# so it has some Italian, Portuguese, Dutch and Swedish, which would pass for their neighbours.
_COMMON_WORDS = {
    "english": word_set(
        "the and of to is it you that he she with for this have are not my we they i at be his her said "
        "che di non è per della sono gli anche não uma em os com é ao você het een van ik niet och att är"
    ),
    "german": word_set(
        "der die das und ist nicht ich sie er wir ein eine einen mit dem den zu auf für von sich auch aber "
        "dann im wie noch nach bei aus wird sind hast habe sagte ja nein heute bzw usw"
    ),
    "french": ELIDED
    | word_set(
        "le la les des et est une il elle je nous vous pas dans pour qui que sur avec au aux du ce cette "
        "mais ne sont très être été à où oui dit de un"
    ),
    "spanish": word_set(
        "el la los las y una que qué en por para con del es está están pero muy más él ella yo como cómo "
        "dónde su sus al lo hay dijo sí de un sra ¿ ¡"
    ),
    "turkish": word_set("bir ve bu çok için ile ama ben sen biz ne daha gibi var yok iyi evet sonra kadar"),
    "russian": frozenset[str](),
}
# A word with one of these letters counts as a common word does.
_OWN_LETTERS = {"german": "[ß]", "spanish": "[ñ]", "turkish": "[ıİğş]", "russian": "[а-я]"}


def sample_of(text: str) -> str:
    """Runs from all through a text."""
    if len(text) <= SAMPLE_CHARACTERS:
        return text
    starts = range(0, len(text), len(text) // _RUNS + 1)
    return "\n".join(text[start : start + SAMPLE_CHARACTERS // _RUNS] for start in starts)


def rules_for(text: str, unit: str = "word") -> RuleSet:
    """A model of characters cuts no words, so it is told no names."""
    return RuleSet(_language_of(text), names=() if unit == "char" else learn_names(text))


def _language_of(text: str) -> str:
    """In doubt, it is English."""
    sample = sample_of(text).replace("’", "'")
    words = Counter(re.findall(_WORD, sample.replace("İ", "ı").lower()))
    accented = [word for word in words if not word.isascii()]
    signs = {language: words.keys() & common for language, common in _COMMON_WORDS.items()}
    if accented:
        for language, letters in _OWN_LETTERS.items():
            signs[language].update(filter(re.compile(letters).search, accented))
    counts = {language: sum(map(words.__getitem__, found)) for language, found in signs.items()}
    best = max(counts, key=counts.__getitem__)
    # One word proves nothing, unless no other language could spell it.
    is_sure = len(signs[best]) > 1 or any(word in ELIDED or not word.isascii() for word in signs[best])
    if best != "english" and is_sure and counts[best] >= _LEAST_SHARE * words.total():
        return best
    return "colloquial" if _is_colloquial(sample, words) else "english"


def _is_colloquial(sample: str, words: Counter[str]) -> bool:
    """Whether dropped letters, emoticons and mentions outnumber the single quotes that open."""
    signs = sum(count for word, count in words.items() if word[-1] == "'" and drops_its_g(word[:-1]))
    spaced = " " + " ".join(sample.split())
    signs += len(re.findall(rf" (?:['‘][Cc](?:ause|uz|oz)\b|{EMOTICON}|{MENTION})", spaced))
    return signs > 0 and signs > len(re.findall(rf" ['‘](?!(?i:{COLLOQUIAL.elisions})\b)\w", spaced))
