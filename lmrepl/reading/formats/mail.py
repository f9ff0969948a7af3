"""What the senders wrote in a mailbox or in one email, without what they quoted."""

import email
import re
from email.errors import MessageError
from email.header import decode_header
from email.message import Message
from email.utils import parseaddr

from lmrepl.reading import encodings
from lmrepl.reading.document import Document, File, Layout, damage_reported, damaged
from lmrepl.reading.formats.html import add_paragraphs
from lmrepl.reading.formats.signatures import MBOX_SEPARATOR

_QUOTE = "quoted passage"
# By the tags and classes that mail programs use.
_ASIDES = {
    **dict.fromkeys(("<blockquote>", "gmail_quote", "yahoo_quoted"), _QUOTE),
    **dict.fromkeys(("gmail_signature", "moz-signature"), "signature"),
    "moz-cite-prefix": "attribution",
}
# Outlook quotes a whole message below a rule or a block of headers, with no mark on its lines.
_EARLIER_MESSAGE = re.compile(
    r"(?m)^[ \t]{0,9}-{2,40} ?(?:[^\W\d]{2,20} ){0,2}(?i:message|nachricht|mensaje)[\w' ]{0,20}-{2,40} *$"
    r"|^(?:_{10,80}\n+)?(?:From|Von|De) ?: .{1,200}\n(?:Sent|Date|To|Gesendet|Envoyé|Enviado(?: el)?) ?: "
)
_SIGNATURE = re.compile(r"(?m)^(?:-- ?|Sent from my \w{1,20})$")
_ATTRIBUTION_WIDTH = 200


def read(file: File) -> Document:
    document = Document(Layout.PROSE)
    data = file.data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").lstrip()
    is_mailbox = data.startswith(b"From ")
    sources = re.split(MBOX_SEPARATOR, data)[1:] if is_mailbox else [data]
    if not sources:
        raise damaged(file, "a mailbox")
    with damage_reported(file, "an email", MessageError, ValueError, LookupError, RecursionError):
        for source in sources:
            # A mailbox puts ">" before each line of a body that begins as its separators do.
            message = email.message_from_bytes(
                re.sub(rb"(?m)^>(>*From )", rb"\1", source) if is_mailbox else source
            )
            if not message.keys():
                raise damaged(file, "an email")
            sender, passages_before = _sender(message, file), len(document.passages)
            for paragraph in re.split(r"\n[^\S\n]*\n", _own_words(body(message, file, document), document)):
                document.add(paragraph, sender, starts_document=len(document.passages) == passages_before)
    return document


def body(message: Message, file: File, document: Document) -> str:
    """The plain text if there is any, or else the text of the page."""
    parts = _shown_parts(message, document)
    for kind in ("text/plain", "text/html"):
        texts = [_text(part, file) for part in parts if part.get_content_type() == kind]
        if text := "\n\n".join(texts).strip("\n"):
            if kind == "text/plain":
                return text
            page = Document(Layout.PROSE, left_out=document.left_out)
            add_paragraphs(text, page, file, _ASIDES)
            return "\n\n".join(passage.text for passage in page.passages)
    return ""


def _shown_parts(message: Message, document: Document) -> list[Message]:
    """Unlike `walk`, it does not enter a message that was forwarded."""
    kind = message.get_content_maintype()
    if kind == "multipart" and message.is_multipart():
        inner = (part for part in message.get_payload() if isinstance(part, Message))
        return [shown for part in inner for shown in _shown_parts(part, document)]
    if kind == "text" and message.get_content_disposition() != "attachment":
        return [message]
    document.leave_out("attachment")
    return []


def _text(part: Message, file: File) -> str:
    data = part.get_payload(decode=True)
    text = _decoded(data, part.get_content_charset(), file) if isinstance(data, bytes) else ""
    return text.replace("\r\n", "\n")


def _decoded(data: bytes, label: str | None, file: File) -> str:
    encoding = file.options.encoding or encodings.labelled(label or "") or encodings.detect(data)
    return data.decode(encoding or "utf-8", "replace")


def _sender(message: Message, file: File) -> str:
    """The name, or else the address."""
    parts = decode_header(message.get("From", ""))
    header = "".join(part if isinstance(part, str) else _decoded(part, label, file) for part, label in parts)
    name, bracket, address = header[:_ATTRIBUTION_WIDTH].rpartition(
        "<"
    )  # a decoded name may have a bare comma
    return (
        (name.strip(' "\n\t') or address.strip("> "))
        if bracket
        else next(filter(None, parseaddr(address)), "")
    )


def _own_words(text: str, document: Document) -> str:
    if earlier := _EARLIER_MESSAGE.search(text):
        document.leave_out(_QUOTE)
        text = text[: earlier.start()]
    kept: list[str] = []
    is_quoting = False
    for line in text.split("\n"):
        if not line.startswith(">"):
            kept.append(line)
            is_quoting = is_quoting and not line.strip()
        elif not is_quoting:
            document.leave_out(_QUOTE)
            _drop_attribution(kept)
            kept.append("")
            is_quoting = True
    own, *signatures = _SIGNATURE.split("\n".join(kept), maxsplit=1)
    document.leave_out("signature", len(signatures))
    return own


def _drop_attribution(lines: list[str]) -> None:
    """Such as "On 5 June, Ida <ida@example.org> wrote:", in any language, and perhaps wrapped."""
    while lines and not lines[-1].strip():
        lines.pop()
    if not lines or not lines[-1].rstrip().endswith((":", "：")):
        return
    is_wrapped = len(lines) > 1 and re.search(r"\d:\d\d", lines[-2]) and not re.search(r"\d:\d\d", lines[-1])
    count = 2 if is_wrapped else 1
    said = " ".join(lines[-count:])
    if len(said) <= _ATTRIBUTION_WIDTH and re.search(r"\w@\w|\d:\d\d|\b(?:wrote|writes):", said):
        del lines[-count:]
