"""The tweets.js of a Twitter or X archive: a JSON array, assigned to a variable."""

import html
import re
from bisect import bisect_left
from typing import Any

from lmrepl.reading.document import Document, File, Layout
from lmrepl.reading.formats.chats import add_message, parse_json, shape_checked

_SHORT_LINK = re.compile(r"https?://t\.co/\w+", re.ASCII)
_CUT_SHORT = re.compile(r"(?s)((?:@\w+ )*)(.+)…")  # a reply's opening names are not part of its note


def read(file: File) -> Document:
    document = Document(Layout.SEQUENCES)
    with shape_checked(file, "a tweet archive"):
        notes = file.neighbours.parsed(file.path, "note-tweet.js", _notes) or []
        for item in _items(file.text):
            tweet = item.get("tweet", item)
            text = tweet["full_text"] if "full_text" in tweet else tweet["text"]
            if text.startswith("RT @") or "retweeted_status" in tweet:
                document.leave_out("retweet")
                continue
            text, links = _SHORT_LINK.subn("", text)
            document.leave_out("link", links)
            add_message(document, _whole(html.unescape(text).strip(), notes), None, starts_document=True)
    return document


def _items(script: str) -> Any:
    return parse_json(script[script.index("[") :].rstrip().removesuffix(";"))


def _notes(script: bytes) -> list[str]:
    """The whole texts of long tweets, sorted. They have ids of their own, so only their words match them."""
    texts = (item["noteTweet"]["core"]["text"] for item in _items(script.decode(errors="replace")))
    return sorted(html.unescape(_SHORT_LINK.sub("", text)).strip() for text in texts)


def _whole(text: str, notes: list[str]) -> str:
    if notes and text.endswith("…") and (cut := _CUT_SHORT.fullmatch(text)):
        for names, start in (("", text[:-1].rstrip()), (cut[1], cut[2].rstrip())):
            place = bisect_left(notes, start)
            if start and place < len(notes) and notes[place].startswith(start):
                return names + notes[place]
    return text
