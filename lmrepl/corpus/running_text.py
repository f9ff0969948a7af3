"""Whether a file of no known format is running text, or markup, code or a log that must not be learnt."""

import re
from typing import NamedTuple

from lmrepl.corpus import layout
from lmrepl.reading.document import File, Unreadable

_MIN_SIGNS = 3  # in all, since a line or two prove nothing
_SHOWN_CHARACTERS = 50
_MAX_LINES = 60  # that are judged

# Not the markers of tokenised text, such as </s> and <unk>.
_TAG = r"""</(?![sS]>)[A-Za-z][\w:.-]{0,40}>|<[A-Za-z?!][\w:.-]{0,40}(?:\s{1,9}[\w:.-]{1,40}=["'\w]|\s?/>)"""
_CODE = (
    r"""[{}][\s,;)\]]{0,9}$|^[{}]|^[\[\]()][,;]?$|"\s?:\s?[\[{"\d]|^"[^"]{1,80}":|^\\[A-Za-z]|\\[a-z]{2,20}\{"""
    r"|(?<=[a-z_]{2})\((?!e?s\))|(?<=[A-Za-z_\]]) [-+:=!]?= |^[\w-]{1,40}: ?[^\s;]{1,40};$"
    r"|^(?:#include|import [\w.]{1,80}$|from [\w.]{1,80} import |//|/\*)"
)
# A verse of the Bible, such as 12:10, is no time.
_DATE = r"(?:\d{1,4}[./-]\w{1,3}[./-]\d{1,4}|[A-Z][a-z]{2} {1,2}\d\d?(?:, \d{4})?)"
_STAMP = (
    rf"^.{{0,40}}?(?:{_DATE}\D{{1,5}}\d\d?:\d\d|\b\d\d?:\d\d:\d\d\b|[\[(]\d\d?:\d\d[\d. APM]{{0,5}}[\])])"
    r"|^\d\d?:\d\d\t|^\{\d+\}\{\d+\}"
)


class _Kind(NamedTuple):
    title: str
    sign: str
    reach: int  # characters of a line that one sign accounts for, since prose may mention a tag or a call
    advice: str


_KINDS = (
    _Kind("tags", _TAG, 400, "save it as plain text"),
    _Kind("time stamps", _STAMP, 300, "take them out"),
    _Kind("code or data", _CODE, 100, "learn it with --unit char --keep-lines"),
)


def require_running_text(text: str, file: File) -> None:
    """Refuses a text if half of its lines are of one of those kinds."""
    filled = list(filter(None, layout.sample(text)))
    lines = filled[:: len(filled) // _MAX_LINES + 1]
    for kind in _KINDS:
        find = re.compile(kind.sign).findall
        signs = [len(find(line)) for line in lines]
        marked = [line for line, count in zip(lines, signs, strict=True) if count * kind.reach >= len(line)]
        if sum(signs) >= _MIN_SIGNS and 2 * len(marked) >= len(lines):
            sample = max(marked[:5], key=len)
            shown = sample if len(sample) <= _SHOWN_CHARACTERS else f"{sample[:_SHOWN_CHARACTERS]}..."
            raise Unreadable(
                f"{file.label} is mostly {kind.title}, not running text: {shown!r}; {kind.advice}, "
                "or read it as it is with --as text."
            )
