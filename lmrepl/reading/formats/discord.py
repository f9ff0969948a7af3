"""Discord chats as CSV or JSON: from DiscordChatExporter, or from Discord's own data package.

The data package holds only its owner's messages, so they have no speaker.
"""

import csv
import io
import re
from collections.abc import Iterator
from itertools import dropwhile

from lmrepl.limits import MAX_LINE_BYTES
from lmrepl.reading.document import Document, File, Layout, damage_reported, damaged
from lmrepl.reading.formats.chats import SYSTEM, add_message, parse_json, shape_checked
from lmrepl.reading.formats.signatures import column_name, discord_header

_KIND = "a Discord export"
# DiscordChatExporter gives a type that it has no name for as a number: 20 and 23 are replies to commands.
_WRITTEN_TYPES = ("Default", "Reply", "20", "23")
# Its CSV has no types, but these fixed words.
_NOTICE = re.compile(
    r"(?:Pinned a message|Joined the server|Started a thread|Left the group|Changed the channel (?:icon|name)"
    r"|(?:Added|Removed) (?:a recipient|.{1,40} (?:to|from) the group)|Started a call that lasted .{1,20})\."
    r"|Changed the channel name: .*"
)
_CUSTOM_EMOJI = re.compile(r"<a?(:\w{1,40}:)\d{1,20}>")
_CODE_BLOCK = re.compile(r"(?s)```.*?```")
_EMPHASIS = re.compile(r"(\*\*|__|~~|\|\|)(?=\S)(.{1,500}?)\1")


def read(file: File) -> Document:
    document = Document(Layout.SEQUENCES)
    messages = _from_json(file) if file.head.startswith(("{", "[")) else _from_csv(file, document)
    with shape_checked(file, _KIND), damage_reported(file, _KIND, csv.Error):
        for text, speaker in messages:
            if text is None:
                document.leave_out(SYSTEM)
                continue
            text, code_blocks = _CODE_BLOCK.subn("\n", text)
            document.leave_out("code block", code_blocks)
            if text.strip() or not code_blocks:
                add_message(document, _EMPHASIS.sub(r"\2", _CUSTOM_EMOJI.sub(r"\1", text)), speaker)
    return document


def _from_json(file: File) -> Iterator[tuple[str | None, str | None]]:
    """Each message's text, which is None for a system line, and its speaker."""
    export = parse_json(file.text)
    if isinstance(export, list):
        for message in _oldest_first([(message["Timestamp"], message["Contents"]) for message in export]):
            yield message, None
        return
    for message in export["messages"]:
        is_written = str(message.get("type", "Default")) in _WRITTEN_TYPES
        yield (message["content"] or "") if is_written else None, message["author"]["name"]


def _from_csv(file: File, document: Document) -> Iterator[tuple[str | None, str | None]]:
    if (header := discord_header(file)) is None:
        raise damaged(file, _KIND)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    header_line, delimiter = header
    lines = dropwhile(lambda line: header_line not in line, io.StringIO(file.text))
    table = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    columns = list(map(column_name, next(table, [])))
    filled = [dict(zip(columns, cells, strict=False)) for cells in table if any(map(str.strip, cells))]
    rows = [row for row in filled if "content" in row or "contents" in row]
    document.leave_out("incomplete row", len(filled) - len(rows))
    if "contents" in columns:
        for message in _oldest_first([(row["timestamp"], row["contents"]) for row in rows]):
            yield message, None
        return
    for row in rows:
        speaker = re.sub(r"#\d{4}\Z", "", row["author"])  # JSON has the name without this old suffix
        yield None if _NOTICE.fullmatch(row["content"]) else row["content"], speaker


def _oldest_first(messages: list[tuple[str, str | None]]) -> list[str]:
    """The texts of (time, text) pairs, which the data package lists newest first."""
    if messages and messages[0][0] > messages[-1][0]:
        messages = messages[::-1]
    return [text or "" for _, text in messages]
