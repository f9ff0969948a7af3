"""The tweets.js of a Twitter or X archive: a JSON array, assigned to a variable."""

import html
import re

from lmrepl.reading.document import Document, File, Layout
from lmrepl.reading.formats.chats import add_message, parse_json, shape_checked

_SHORT_LINK = re.compile(r"https?://t\.co/\w+", re.ASCII)


def read(file: File) -> Document:
    document = Document(Layout.SEQUENCES)
    with shape_checked(file, "a tweet archive"):
        for item in parse_json(file.text[file.text.index("[") :].rstrip().removesuffix(";")):
            tweet = item.get("tweet", item)
            text = tweet["full_text"] if "full_text" in tweet else tweet["text"]
            if text.startswith("RT @") or "retweeted_status" in tweet:
                document.leave_out("retweet")
                continue
            text, links = _SHORT_LINK.subn("", text)
            document.leave_out("link", links)
            add_message(document, html.unescape(text), None, starts_document=True)
    return document
