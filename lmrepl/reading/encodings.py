"""Which encoding some bytes are in. Corpora, files of lines and ARPA files all ask here."""

import codecs
from contextlib import suppress

# Each of these is read, and shown, as the wider encoding that holds it.
_WIDER = {"ascii": "utf-8", "utf-8-sig": "utf-8", "iso8859-1": "cp1252"}


def detect(data: bytes) -> str | None:
    """None for binary data."""
    if b"\0" not in data and _is_mostly_utf8(data):  # NULs may be the halves of UTF-16
        return "utf-8"
    import chardet

    # HZ and UTF-7 are spelt in ASCII, so plain text with "~{" or "+AB-" can pass for them.
    name = chardet.detect(
        data,
        max_bytes=len(data),
        encoding_era=chardet.EncodingEra.ALL & ~chardet.EncodingEra.MAINFRAME,
        exclude_encodings=["hz", "utf-7"],
    )["encoding"]
    if name is None:
        return None
    name = codecs.lookup(name).name
    return usual_name(_WIDER.get(name, name))


def usual_name(encoding: str) -> str:
    return codecs.lookup(encoding).name.replace("cp125", "windows-125")


def _is_mostly_utf8(data: bytes) -> bool:
    """For one stray byte chardet rules UTF-8 out, which would garble every accent in the file."""
    with suppress(UnicodeDecodeError):
        data.decode()
        return True
    text = data.decode("utf-8", "ignore")
    stray_bytes = len(data) - len(text.encode())
    return stray_bytes <= len(text) - len(text.encode("ascii", "ignore"))
