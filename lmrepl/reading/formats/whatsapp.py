"""WhatsApp's "Export chat", from Android or iPhone.

Notices are in the phone's language, so they are told by their form wherever they have one.
"""

import re

from lmrepl.reading.document import Document, File, Layout, NotText, tidy
from lmrepl.reading.formats.chats import MEDIA, SYSTEM
from lmrepl.reading.formats.signatures import IPHONE_STAMP, WHATSAPP_STAMPS, whatsapp_stamp

# An iPhone puts a left-to-right mark before all that it wrote itself, and before an attachment's stamp.
_MARK = "\u200e"

# Some phones put no space after the name. That is not the colon of a time, a link or a smiley in a name.
_SENDER = re.compile(r"([^\n]{1,80}?)(?::(?:\s|\Z)|(?<=\S)[:：](?!//)(?<!\d:(?=\d)))")
_QUOTES = re.compile('["“”„«»]')
_PASTED_STAMP = re.compile(rf"(?m)^{IPHONE_STAMP}[^\n:]{{1,80}}: ")
# Such as "<Media omitted>" or "<Mensagem editada>", but not "<3" or "<sigh>".
_NOTE = r"<(?=[^<>\n]{0,60}[ \x80-\U0010ffff])[^\W\d][^<>\n]{1,120}>"
_EDITED = re.compile(rf"(?<=\s){_NOTE}\Z")
# Stems of the word in "Plan.pdf (file attached)", in several languages.
_ATTACHED = "attach|adjunt|angeh|joint|anex|allega|bijge|ekli|добавлен|прикреп|załącz|terlampir|添付|附件"
_PLACEHOLDER = re.compile(
    rf"""(?x) (?: (?-x:{_NOTE})
        | [^\n]{{1,200}} \.[A-Za-z][A-Za-z0-9]{{1,4}} \  \( [^()\n]{{0,20}} (?:{_ATTACHED}) [^()\n]{{0,20}} \)
        | (?:IMG|VID|AUD|PTT|STK|DOC) -\d{{8}}-WA\d+ [^\n]*
        | [^\n:]{{1,30}} :\ https://maps\.google\.com/\S+
        | (?:image|video|audio|sticker|GIF|document|Contact\ card)\ omitted | live\ location\ shared | null
    ) (?:\n|\Z)"""
)
_POLL = re.compile(r"[^\W\da-z]+:\n.+\n[^\W\da-z]+: .*\(\d+ ")
_CALL = re.compile(r"Missed (?:group )?(?:voice|video) call|Waiting for this message")
_DELETED = frozenset(
    notice.casefold()
    for notices in (
        ("This message was deleted", "You deleted this message"),
        ("Diese Nachricht wurde gelöscht", "Du hast diese Nachricht gelöscht"),
        ("Ce message a été supprimé", "Vous avez supprimé ce message"),
        ("Se eliminó este mensaje", "Este mensaje fue eliminado", "Eliminaste este mensaje"),
        ("Mensagem apagada", "Esta mensagem foi apagada", "Você apagou esta mensagem"),
        ("Questo messaggio è stato eliminato", "Hai eliminato questo messaggio"),
        ("Dit bericht is verwijderd", "Je hebt dit bericht verwijderd"),
        ("Данное сообщение удалено", "Это сообщение удалено", "Вы удалили данное сообщение"),
        ("Bu mesaj silindi", "Bu mesajı sildiniz"),
        ("Pesan ini dihapus", "Pesan ini telah dihapus", "Anda menghapus pesan ini"),
    )
    for notice in notices
)


def read(file: File) -> Document:
    stamp = whatsapp_stamp(file) or f"(?:{'|'.join(WHATSAPP_STAMPS)})"
    title, *parts = re.split(f"(?m)^({stamp})", file.text.replace("\ufeff", "").lstrip())
    if not parts:
        raise NotText(f"No line of {file.label} has WhatsApp's date and time; try --as text.")
    document = Document(Layout.SEQUENCES)
    document.leave_out(SYSTEM, len(tidy(title).splitlines()))
    for opening, entry in zip(parts[::2], parts[1::2], strict=True):
        sender = _SENDER.match(entry)
        # In 'Ann changed the subject to "Plan: B"' the colon falls inside a quotation.
        if sender is None or len(_QUOTES.findall(sender[1])) % 2 == 1:
            document.leave_out(SYSTEM)
            continue
        body = entry[sender.end() :].strip()
        if not opening.rstrip().endswith(("-", "–")):  # as only Android's stamps do
            body = _without_iphone_notices(body, opening.startswith(_MARK), document)
        elif not body:
            document.leave_out(MEDIA)
        name = tidy(sender[1]).removeprefix("~ ")  # a tilde marks a sender who is not a contact
        document.add(_without_notices(tidy(body), document), name)
    return document


def _without_iphone_notices(body: str, has_attachment: bool, document: Document) -> str:
    caption, mark, notice = body.partition(_MARK)
    if not mark or (caption and not has_attachment):
        return body
    if _is_deleted(tidy(notice)):
        document.leave_out("deleted message")
    else:
        document.leave_out(MEDIA if has_attachment or _PLACEHOLDER.match(notice) else SYSTEM)
    is_file_name = re.search(r"\.\w{2,4}(?: •)? \Z", caption[-10:])
    return "" if is_file_name else caption


def _without_notices(text: str, document: Document) -> str:
    if edited := _EDITED.search(text):
        document.leave_out("edit note")
        text = text[: edited.start()].rstrip()
    if placeholder := _PLACEHOLDER.match(text):
        document.leave_out(MEDIA)
        return text[placeholder.end() :]  # the caption
    if _is_deleted(text):
        document.leave_out("deleted message")
    elif _POLL.match(text):
        document.leave_out("poll")
    elif _CALL.fullmatch(text):
        document.leave_out(SYSTEM)
    else:
        return _PASTED_STAMP.sub("", text)
    return ""


def _is_deleted(text: str) -> bool:
    return text.removesuffix(".").casefold() in _DELETED
