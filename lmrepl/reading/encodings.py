"""Which encoding some bytes are in. Corpora, files of lines and ARPA files all ask here."""

import codecs
import re

# Each of these is read, and shown, as the wider encoding that holds it. Any text with "~{" passes for HZ.
_WIDER = {
    **dict.fromkeys(("ascii", "hz", "utf-8-sig"), "utf-8"),
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    **dict.fromkeys(("gb2312", "gbk"), "gb18030"),
}
_LABEL = rb"""(?i)<(?:meta\s[^<>]{0,200}?charset|\?xml\s[^<>]{0,40}?encoding)\s*=\s*["']?\s*([\w:.-]+)"""
_PAGE_HEAD_BYTES = 4096


def detect(data: bytes) -> str | None:
    """None if the detector names no encoding that Python has. It names one for binary data too."""
    import cchardet

    return _known(cchardet.detect(data)["encoding"] or "utf-8")


def declared(page: bytes) -> str | None:
    """What a web page's label means by WHATWG's Encoding Standard, unless it was saved again as UTF-8."""
    head = page[:_PAGE_HEAD_BYTES].lstrip()
    if not head.startswith(b"<") or not (label := re.search(_LABEL, head)):
        return None
    if page.decode(errors="ignore").encode() == page:
        return None
    return labelled(label[1].decode())


def labelled(label: str) -> str | None:
    """As browsers and mail programs take it: "iso-8859-1" means windows-1252, and "gb2312" GB18030."""
    import webencodings

    encoding = webencodings.lookup(label) if label.isascii() else None
    if encoding is None or encoding.name.startswith("utf-16"):  # in that, the label could not have been read
        return None
    return _known(encoding.codec_info.name)


def _known(name: str) -> str | None:
    try:
        name = codecs.lookup(name).name
    except LookupError:
        return None
    return usual_name(_WIDER.get(name, name))


def usual_name(encoding: str) -> str:
    return codecs.lookup(encoding).name.replace("cp125", "windows-125")
