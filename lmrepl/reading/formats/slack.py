"""One day of one channel, from the export of a Slack workspace."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from lmrepl.reading.document import Document, File, Layout
from lmrepl.reading.formats.chats import SYSTEM, add_message, parse_json, shape_checked

_WRITTEN_SUBTYPES = (None, "thread_broadcast", "file_share", "me_message")
_REFERENCE = re.compile(r"<([^<>|]{1,2000})(?:\|([^<>]{0,2000}))?>")
_CODE_BLOCK = re.compile(r"(?s)```.*?```")
_QUOTED_LINE = re.compile(r"(?m)^&gt;.*")
_EMPHASIS = re.compile(r"(?<![\w:/])([*_~`])(?=\S)([^*_~`\n]{1,500})(?<=\S)\1(?!\w)")


def read(file: File) -> Document:
    document = Document(Layout.SEQUENCES)
    with shape_checked(file, "a Slack export"):
        messages = parse_json(file.text)
        listed = file.neighbours.parsed(file.path, "../users.json", _members) or {}
        seen = {each.get("user"): _name(each["user_profile"]) for each in messages if "user_profile" in each}

        def name_of(user: str) -> str:
            return listed.get(user) or seen.get(user) or user

        for message in messages:
            if message["type"] != "message" or message.get("subtype") not in _WRITTEN_SUBTYPES:
                document.leave_out(SYSTEM)
                continue
            text, code_blocks = _CODE_BLOCK.subn("\n", message.get("text") or "")
            text, quotes = _QUOTED_LINE.subn("", text)
            document.leave_out("code block", code_blocks)
            document.leave_out("quoted line", quotes)
            if text.strip() or not (code_blocks or quotes):
                text = _EMPHASIS.sub(r"\2", _REFERENCE.sub(partial(_as_shown, name_of), text))
                add_message(document, _unescaped(text), name_of(message.get("user", "")))
    return document


def _members(listing: bytes) -> dict[str, str]:
    users = parse_json(listing.decode("utf-8-sig", "replace"))
    return {user["id"]: _name(user.get("profile", {})) or _name(user) for user in users}


def _name(profile: Any) -> str:
    return str(profile.get("real_name") or profile.get("display_name") or profile.get("name") or "")


def _as_shown(name_of: Callable[[str], str], reference: re.Match[str]) -> str:
    """A person, a channel, a call such as <!here>, or a link."""
    target, label = reference.groups()
    if target.startswith("@"):
        return f"@{label or name_of(target[1:])}"
    if target.startswith("#"):
        return f"#{label or 'channel'}"
    return label or (f"@{target[1:]}" if target.startswith("!") else target)


def _unescaped(text: str) -> str:
    """Slack escapes only these three."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
