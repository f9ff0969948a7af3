"""The log of an IRC channel, as irssi, WeeChat, HexChat, mIRC and ZNC write it."""

import re

from lmrepl.reading.document import Document, File, Layout, damaged
from lmrepl.reading.formats.chats import SYSTEM
from lmrepl.reading.formats.signatures import IRC_MESSAGE

_COLOUR = re.compile(r"\x03(?:\d\d?(?:,\d\d?)?)?|[\x02\x0f\x11\x16\x1d-\x1f]")


def read(file: File) -> Document:
    document = Document(Layout.SEQUENCES)
    is_message = re.compile(IRC_MESSAGE).match
    for line in filter(str.strip, _COLOUR.sub("", file.text).split("\n")):
        if message := is_message(line):
            document.add(line[message.end() :], message["nick"] or message["column"])
        else:  # a join, a change of topic, or an action such as "* ida waves"
            document.leave_out(SYSTEM)
    if not document.passages:
        raise damaged(file, "an IRC log")
    return document
