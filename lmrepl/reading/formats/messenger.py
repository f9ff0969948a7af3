"""The JSON in which Meta gives out the chats of Messenger and Instagram."""

import re
from typing import Any

from lmrepl.reading.document import Document, File, Layout
from lmrepl.reading.formats.chats import SYSTEM, add_message, parse_json, shape_checked

_WRITTEN_TYPES = ("Generic", "Share", "text", "link", "media")
# Recent exports give no type, so a notice has only its words, or a key that no message has.
_NOTICE_KEYS = ("call_duration", "users")
_NOTICE = re.compile(
    r"(?:Reacted \S{1,12} to your message|Liked a message|You are now connected on Messenger"
    r"|You can now (?:call|message) .{1,120}|Say hi to your new Facebook friend, .{1,60})\.?"
)
_DEED = re.compile(
    r" (?:sent (?:an attachment|a (?:link|photo|sticker|voice message|live location|GIF)|\d+ photos)"
    r"|shared a (?:story|post|reel)|(?:liked|unsent|pinned) a message|reacted \S{1,12} to your message"
    r"|(?:left|created) the group|named the group .+|changed the (?:group photo|theme to .+|chat theme.*)"
    r"|(?:added .+ to|removed .+ from) the group"
    r"|set (?:the|your|his|her|their) (?:own )?(?:nickname|emoji) .+"
    r"|(?:started|joined) (?:a|an|the) (?:video chat|(?:audio |video )?call)|missed (?:your|a) .{0,9}call.*"
    r"|created a poll: .+|voted for .+ in the poll.*)\.?\Z"
)
_MAX_NOTICE = 300  # characters


def read(file: File) -> Document:
    document = Document(Layout.SEQUENCES)
    with shape_checked(file, "a Messenger or Instagram export"):
        messages = parse_json(file.text)["messages"]
        # The newest come first, except in the export of an encrypted chat, which has other keys too.
        if messages and "sender_name" in messages[0]:
            messages.reverse()
        for message in sorted(messages, key=lambda each: each.get("timestamp_ms", 0)):
            speaker = _repaired(message["senderName"] if "senderName" in message else message["sender_name"])
            text = _repaired(message.get("content") or message.get("text") or "").strip()
            if message.get("is_unsent") or message.get("isUnsent"):
                document.leave_out("deleted message")
            elif _is_notice(message, text, speaker):
                document.leave_out(SYSTEM)
            else:
                add_message(document, text.removesuffix(" (edited)"), speaker)
    return document


def _repaired(text: str) -> str:
    """Meta writes each byte of UTF-8 as a character of its own, so that "é" comes as "Ã©"."""
    try:
        return text.encode("latin-1").decode()
    except UnicodeError:
        return text


def _is_notice(message: Any, text: str, speaker: str) -> bool:
    if message.get("type", "Generic") not in _WRITTEN_TYPES or any(key in message for key in _NOTICE_KEYS):
        return True
    if len(text) > _MAX_NOTICE:
        return False
    deed = _DEED.search(text)
    doers = ("You", speaker, speaker.partition(" ")[0])
    return bool(_NOTICE.fullmatch(text) or (deed and text[: deed.start()] in doers))
