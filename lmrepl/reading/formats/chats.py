"""What the readers of chats share."""

import json
from contextlib import AbstractContextManager
from typing import Any

from lmrepl.reading.document import Document, File, damage_reported

SYSTEM = "system line"
MEDIA = "media placeholder"


def parse_json(text: str) -> Any:
    return json.loads(text, strict=False)  # some exports have raw line breaks inside their strings


def shape_checked(file: File, kind: str) -> AbstractContextManager[None]:
    """Reports in one line that a file is not JSON, or is JSON of another shape than its reader walks."""
    return damage_reported(file, kind, ValueError, LookupError, TypeError, AttributeError, RecursionError)


def add_message(document: Document, text: str, speaker: str | None, *, starts_document: bool = False) -> None:
    """A message with no text was a picture, a sticker or the like."""
    if text.strip():
        document.add(text, speaker, starts_document=starts_document)
    else:
        document.leave_out(MEDIA)
