"""Rules for each language. Saved models depend on them, so a change to them is a new version."""

import re

from lmrepl.tokens.rules import VERSION_1, Rules


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Patterns that the tokeniser tries before its own. An emoticon fills its chunk, but for a last stop.
EMOTICON = (
    r"(?:>?[:;]['-]?(?:\)+|\(+|D+|[PpOoS3/\\|*])|=[()DP]|</?3+|\^[_.-]*\^|-[_.]+-|>[_.]<|\\o/|;_;)"
    r"(?=[.,!?]*(?!\S))"
)
MENTION = r"<(?:@[!&]?|\#|a?:[A-Za-z0-9_]{1,40}:)[A-Za-z0-9]{1,40}>"  # as Discord and Slack write them
_CODE = r":(?:[a-z][a-z0-9_-]{1,40}|[+-]1|100):"
_CHAT = rf"^{EMOTICON} | {MENTION} | ^{_CODE} | ^@[A-Za-z0-9_]{{0,30}}_(?=[.,:!?]*$)"
# In a novel, "(as follows:)" holds no smile.
_CLOSE_SET_CHAT = rf"""{_CHAT} | (?=[:;<])(?<![0-9:]){EMOTICON} | {_CODE} | (?<=[("])[@\#][A-Za-z]\w*"""

ENGLISH_2 = VERSION_1._replace(own_tokens=_CHAT)  # as version 2 of the tokeniser has it
ENGLISH = ENGLISH_2._replace(
    short_forms=word_set("al."),  # "Marsh et al. (2003)"
    openers=word_set("the a an this that these those it he she they we i there in on but and however here"),
)

_ENDS_IN_IN = word_set(
    "in within begin cousin cabin basin skin thin chin shin grin spin twin margin origin virgin raisin ruin "
    "robin satin latin muffin coffin napkin pumpkin goblin dolphin penguin violin bulletin aspirin vitamin "
    "sequin urchin toxin resin admin login plugin martin kevin colin justin austin berlin dublin franklin"
)
_CLIPPED = word_set("an ol lil gon wan mo yo fo po ya 'n")


def drops_its_g(word: str) -> bool:
    """As "walkin" does, but not "again" or "cousin"."""
    if not word.endswith("in") or len(word) < 4 or word in _ENDS_IN_IN:
        return False
    return word[-3] not in "aeo" or word.endswith(("eein", "bein", "doin", "goin"))


def _takes_colloquial_apostrophe(word: str) -> bool:
    return word in _CLIPPED or drops_its_g(word) or ENGLISH.takes_apostrophe(word)


# For lyrics and chats. In a novel, these apostrophes would as likely be quotes.
COLLOQUIAL = ENGLISH_2._replace(
    own_tokens=_CLOSE_SET_CHAT,
    elisions=f"{ENGLISH.elisions}|cause|cos|coz|cuz|bout|round|till|fore|neath|cross|nother|kay|sup|im|n",
    takes_apostrophe=_takes_colloquial_apostrophe,
)


def _takes_no_apostrophe(word: str) -> bool:
    return False


def _takes_german_apostrophe(word: str) -> bool:
    """As in "Hans' Haus" or "ich hab' es"."""
    return word[-1] in "sßxz" or word in ("hab", "geh", "komm", "sag", "wär", "hätt", "würd", "werd")


def _turkish_lower(text: str) -> str:
    return text.replace("İ", "i").replace("I", "ı").lower()


def _turkish_title(letter: str) -> str:
    return "İ" if letter == "i" else letter.title()


_SHARED_TITLES = word_set("mr. mrs. dr. prof. st.")
_SHORT_NUMBER = re.compile(r"[0-9]{1,2}(?:\.[0-9]{1,2})?|[IVX]{1,5}")
_NOT_ENGLISH = Rules(
    titles=_SHARED_TITLES,
    final_abbreviations=word_set("etc."),
    elisions="[0-9]{2}$",
    takes_apostrophe=_takes_no_apostrophe,
    lower=str.lower,
    own_tokens=_CLOSE_SET_CHAT,
    keeps_typography=True,
)

GERMAN = _NOT_ENGLISH._replace(
    titles=_SHARED_TITLES
    | word_set(
        "z. d. h. u. a. o. s. v. i. bzw. ca. vgl. ggf. evtl. inkl. exkl. zzgl. bspw. sog. bzgl. gem. lt. hr. "
        "hrn. fr. frl. nr. abs. abb. bd. kap. hrsg. dipl. ing. med. geb. gest. tel. hl."
    ),
    short_forms=word_set(
        "usw. usf. ä. f. ff. str. jh. jhd. chr. mio. mrd. std. min. sek. co. feb. aug. sept. okt. nov. dez."
    ),
    ordinal=_SHORT_NUMBER,
    openers=word_set(
        "der die das den dem ein eine er sie es ich du wir ihr man und aber doch dann da als am im in auf "
        "mit nach so was wer wie wenn auch nun danach dort hier jetzt"
    ),
    elisions="ne|nen|nem|ner|n|s|mal",
    takes_apostrophe=_takes_german_apostrophe,
    quotes_by_place="«»‹›“‘",
)

# French words that lose their vowel, and are written up against the next word.
ELIDED = word_set("c' d' j' l' m' n' s' t' qu' jusqu' lorsqu' puisqu' quoiqu'")

FRENCH = _NOT_ENGLISH._replace(
    titles=_SHARED_TITLES | word_set("mm. mgr. ste. cf. p. pp. ex. av. apr. env. chap. fig. tél. éd. bd."),
    short_forms=word_set("j.-c. janv. févr. juil. oct. nov. déc. esq."),
    openers=word_set("le la les un une il elle ils elles on je nous vous ce mais et puis en dans l' c' j'"),
    own_tokens=f"{_CLOSE_SET_CHAT} | (?i:{'|'.join(sorted(ELIDED))}) | J\\.-C",
)

SPANISH = _NOT_ENGLISH._replace(
    titles=_SHARED_TITLES
    | word_set(
        "sr. sra. srta. sres. sras. dra. dña. lic. ing. gral. sto. sta. av. avda. pág. págs. p. ej. núm. "
        "aprox. tel. vol. ee. excmo. ilmo."
    ),
    short_forms=word_set("ud. uds. vd. vds. uu. ee.uu. cía. s.a. a.m. p.m. dic. feb. oct. nov."),
    openers=word_set("el la los las un una él ella ellos yo no pero y en es se luego entonces"),
    dash_runs_on=True,
)

RUSSIAN = _NOT_ENGLISH._replace(
    titles=word_set("т. е. к. н. ул. пр. пер. пл. просп. кв. проф. акад. тов. св. см. ср. напр. стр. гл."),
    final_abbreviations=word_set("т.д. т.п. др."),
    short_forms=word_set("г. гг. в. вв. д. п. с. э. н.э. ч. руб. коп. тыс. млн. млрд. обл. мин. сек."),
    openers=word_set("он она оно они я мы вы ты это в на но а и там потом затем тогда когда его её после"),
    quotes_by_place="“‘",
    dash_runs_on=True,
)

TURKISH = _NOT_ENGLISH._replace(
    titles=_SHARED_TITLES | word_set("doç. yrd. sn. av. op. uzm. müh. öğr. hz. örn. bkz. tel. no."),
    final_abbreviations=word_set("vb. vs. vd."),
    short_forms=word_set("cad. sok. sk. mah. apt. ltd. şti. a.ş. yy."),
    ordinal=_SHORT_NUMBER,
    openers=word_set("bu şu o ben sen biz siz onlar ama fakat ancak sonra ve çünkü"),
    lower=_turkish_lower,
    title=_turkish_title,
)

# By the name that a model's file holds.
RULES = {
    "english": ENGLISH,
    "colloquial": COLLOQUIAL,
    "german": GERMAN,
    "french": FRENCH,
    "spanish": SPANISH,
    "russian": RUSSIAN,
    "turkish": TURKISH,
}
