"""Telegram Desktop's result.json, of one chat or of a whole account."""

from typing import Any

from lmrepl.reading.document import Document, File, Layout
from lmrepl.reading.formats.chats import SYSTEM, add_message, parse_json, shape_checked


def read(file: File) -> Document:
    document = Document(Layout.SEQUENCES)
    with shape_checked(file, "a Telegram export"):
        for chat in _chats(parse_json(file.text)):
            passages_before = len(document.passages)
            for message in chat["messages"]:
                if message.get("type") == "service":
                    document.leave_out(SYSTEM)
                elif "forwarded_from" in message:  # not the sender's own words
                    document.leave_out("forwarded message")
                else:
                    speaker = message.get("from") or message.get("from_id")  # a deleted account has no name
                    is_first = len(document.passages) == passages_before
                    add_message(document, _text(message), speaker and str(speaker), starts_document=is_first)
    return document


def _chats(export: Any) -> list[Any]:
    if "messages" in export:
        return [export]
    return [*export["chats"]["list"], *export.get("left_chats", {}).get("list", [])]


def _text(message: Any) -> str:
    """Formatted text is a list of strings and of objects with a text of their own."""
    text = message.get("text") or ""
    if isinstance(text, str):
        return text
    return "".join(part if isinstance(part, str) else part["text"] for part in text)
