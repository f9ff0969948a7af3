"""Free text that was surely meant as something else. At a terminal, it gets one line and no result."""

import os
import re
from collections.abc import Collection

_DASHES = "-–—－"  # as editors and Chinese keyboards also type them
_FLAG = re.compile(rf"(?:--|[{_DASHES[1:]}]{{2}})[a-z][\w-]*|-[a-zA-Z]")
_FILE_ENDING = r"\.(?:txt|csv|tsv|jsonl?|md|gz|svg|html|pdf|epub|docx|xlsx|srt)"
_REDIRECTION = re.compile(
    rf"^>>? *\S+$|(?:^| )(?:>>?|<) *\S+{_FILE_ENDING}$|(?:^| )\| *(?:less|more|head|tail|grep|sort|wc|tee)\b"
)
_LONGEST_PATH = 1000


def misplaced_flag(call: str, text: str, flags: Collection[str]) -> str | None:
    """`call` is the command as it is typed, such as `:write`, and `flags` are its own."""
    from difflib import get_close_matches

    words = [word.partition("=")[0] for word in text.split()]
    if late := [word for word in words if word in flags and (len(word) > 2 or word in words[-2:])]:
        return f"{late[0]} stands in the text, but options go first: {call} [OPTIONS] TEXT"
    if not words or not words[0].startswith(tuple(_DASHES)):
        return None
    spelt = "--" + words[0].lstrip(_DASHES).lower()
    if not (_FLAG.fullmatch(words[0]) or spelt in flags):
        return None
    near = [flag for flag in flags if flag.startswith(spelt)] or get_close_matches(spelt, flags, 1, 0.7)
    advice = f"did you mean {near[0]}?" if near else f":help {call[1:]} lists them."
    return f"{words[0]} is no option of {call}; {advice}"


def redirection(text: str) -> str | None:
    if not _REDIRECTION.search(text.strip()):
        return None
    return "Only the shell has >, < and |. Here, :figure FILE saves the last result."


def file_for_text(call: str, text: str, flags: Collection[str]) -> str | None:
    if (name := file_name(text)) is None:
        return None
    command, in_repl = call.split()[-1].removeprefix(":"), call.startswith(":")
    if command in ("write", "sample") or "--file" not in flags:
        advice = f":load {name} learns from it" if in_repl else f"-c {name} learns from it"
    else:
        advice = f"{call} --file {name} reads it"
    return f"That is a file's name; {advice}."


def file_name(text: str) -> str | None:
    """The text, if it is only a file's name. One plain word is a word, even where a file has that name."""
    name = text.strip()
    path = os.path.expanduser(name.strip("\"'").replace("\\ ", " ").replace("\0", ""))  # noqa: PTH111
    if len(path) > _LONGEST_PATH:
        return None
    if re.fullmatch(rf"\S+{_FILE_ENDING}", path, re.IGNORECASE):
        return name
    return name if re.search(r"[./\\]\w", path) and os.path.isfile(path) else None  # noqa: PTH113
