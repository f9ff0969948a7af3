"""Cheap tests of a file's content. They look only at its start, or at the list in a zip file."""

import re
from itertools import pairwise

from lmrepl.reading.document import File

# WhatsApp writes the date and the clock as the phone's locale does. Their values are never needed.
_MARKS = r"[\u061c\u200e\u200f\u202a-\u202e]{0,3}"
_SPACE = r"[ \xa0\u202f]"
_DATE = (
    rf"(?:\d{{1,4}}{_MARKS}[./-] ?\d{{1,2}}(?:{_MARKS}[./-] ?\d{{1,4}})?"
    r"|(?:\d\d? [A-Za-z]{3}|[A-Za-z]{3} \d\d?)(?:,? \d{4})?)"
)
_MINUTE = r"\d\d?(?:[:.]|\sh\s)\d\d"
_SECOND = rf"{_MINUTE}(?:[:.]\d\d)?"
_WORDS = r"[^\d\n\]:-]"  # such as ", ", " à ", " p. m." or " 下午"
ANDROID_STAMP = rf"{_MARKS}{_DATE}{_WORDS}{{1,16}}{_MINUTE}{_WORDS}{{0,20}}{_SPACE}[-–]{_SPACE}"
IPHONE_STAMP = (
    rf"{_MARKS}\[{_MARKS}(?:{_DATE}{_WORDS}{{1,16}}{_SECOND}|{_SECOND}{_WORDS}{{1,16}}{_DATE})"
    rf"{_WORDS}{{0,20}}\]{_SPACE}"
)

_CUE_TIME = r"(?:\d{1,3}:)?\d\d?:\d\d?(?:[,.]\d{1,3})?"
CUE_TIMING = rf"(?m)^[ \t]{{0,9}}({_CUE_TIME}) {{0,9}}--?> {{0,9}}({_CUE_TIME}).*"

# "7<tab>", "7. " or "7) ". Tatoeba's lists put a language's code after the number.
SENTENCE_NUMBER = r" {0,9}(\d{1,12})(?:\t[a-z]{3}\t|[.)]?\t|[.)] )"

# Up to three words with no small letter first, and a colon.
SPEAKER_LABEL = r"((?![a-z])[^\W\d_][\w.'’-]{0,24}(?: (?![a-z])[\w.'’-]{1,24}){0,2})(?:: |：)"
_LOG_LEVELS = frozenset(("DEBUG", "INFO", "WARN", "WARNING", "ERROR"))

_DISCORD_COLUMNS = ({"authorid", "author", "date", "content"}, {"id", "timestamp", "contents", "attachments"})
_TITLE_LINES = 3  # that a person may have typed above the content


def is_zip(file: File) -> bool:
    return file.data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_tar(file: File) -> bool:
    return file.data.startswith((b"ustar\0", b"ustar  \0"), 257)


def is_pdf(file: File) -> bool:
    return file.data[:1024].lstrip().startswith(b"%PDF-")


def is_parquet(file: File) -> bool:
    return file.data.startswith(b"PAR1") and file.data.endswith(b"PAR1")


def is_epub(file: File) -> bool:
    return _zip_lists(file, "META-INF/container.xml")


def is_docx(file: File) -> bool:
    return _zip_lists(file, "word/document.xml")


def is_xlsx(file: File) -> bool:
    return _zip_lists(file, "xl/workbook.xml")


def is_whatsapp(file: File) -> bool:
    return whatsapp_stamp(file) is not None


def whatsapp_stamp(file: File) -> str | None:
    """The pattern of the stamps, if the text opens with one and somebody speaks."""
    opening = "\n".join(_lines(file)[: _TITLE_LINES + 1])
    if re.search(r"\d[:.h ]{1,3}\d\d", opening):  # spares most texts the compiling of the long patterns
        for stamp in (ANDROID_STAMP, IPHONE_STAMP):
            if re.search(f"(?m)^{stamp}", opening) and re.search(
                f"(?m)^{stamp}.{{1,80}}:{_SPACE}", file.head
            ):
                return stamp
    return None


def is_transcript(file: File) -> bool:
    """Whether nearly every line opens with a name, and a few names take turns."""
    lines = _lines(file)
    names = [
        found[1] for line in lines if ":" in line or "：" in line if (found := re.match(SPEAKER_LABEL, line))
    ]
    speakers = {name.upper() for name in names}
    take_turns = 2 <= len(speakers) <= max(2, len(names) / 3) < len(names)
    return take_turns and len(names) >= 0.8 * len(lines) and not speakers & _LOG_LEVELS


def is_telegram(file: File) -> bool:
    chat = r'"type":\s*"(?:personal_chat|bot_chat|saved_messages|(?:private|public)_(?:\w*group|channel))"'
    export = r'\A\{\s*"about":\s*"[^\n]*Telegram|"personal_information":\s*\{\s*"user_id"'
    return file.head.startswith("{") and bool(
        re.search(export, file.head) or ('"messages"' in file.head and re.search(chat, file.head))
    )


def is_discord(file: File) -> bool:
    if file.head.startswith("{"):
        return bool(re.match(r'\{\s*"guild":\s*\{[^{}]*\},\s*"channel":', file.head))
    if file.head.startswith("["):
        return all(f'"{key}":' in file.head for key in ("ID", "Timestamp", "Contents"))
    return discord_header(file) is not None


def discord_header(file: File) -> tuple[str, str] | None:
    """The header line of a CSV export, and its delimiter."""
    for line in _lines(file)[: _TITLE_LINES + 1]:
        for delimiter in ",;\t":
            columns = set(map(column_name, line.split(delimiter)))
            if any(columns >= wanted for wanted in _DISCORD_COLUMNS):
                return line, delimiter
    return None


def column_name(cell: str) -> str:
    return cell.strip(' "').replace(" ", "").replace("_", "").lower()


def is_tweets(file: File) -> bool:
    if file.head.startswith("["):
        return bool(re.match(r'\[\s*\{\s*"tweet":\s*\{', file.head))
    return file.head.startswith(("window.YTD.tweet.", "window.YTD.tweets.", "Grailbird.data.tweets_"))


def is_json(file: File) -> bool:
    """JSON Lines, or an array of objects or strings."""
    if file.head.startswith("["):
        return bool(re.match(r'\[\s*(?:\{\s*"|"(?:[^"\\]|\\.)*"\s*,\s*")', file.head))
    return is_json_line(file.text[:100_000].lstrip().partition("\n")[0].rstrip())


def is_json_line(line: str) -> bool:
    return line.startswith('{"') and line.endswith("}") and '":' in line


def is_html(file: File) -> bool:
    opening = r"(?is)(?:<\?xml[^>]*>\s*)?(?:<!--(?:(?!-->).)*-->\s*)*<(?:!doctype\s+html|html|head|body)[\s>]"
    return file.head.startswith("<") and bool(re.match(opening, file.head))


def is_vtt(file: File) -> bool:
    return file.head.startswith("WEBVTT")


def is_srt(file: File) -> bool:
    opening = "\n".join(_lines(file)[: _TITLE_LINES + 2])
    return "->" in opening and bool(re.search(CUE_TIMING, opening))


def is_conllu(file: File) -> bool:
    first = next((line for line in _lines(file) if not line.startswith("#")), "")
    cells = first.split("\t")
    if len(cells) != 10 or cells[0].partition("-")[0] != "1":
        return False
    word_class, head = cells[3], cells[6]
    return (word_class == "_" or word_class.isupper()) and (head == "_" or head.isdigit())


def is_numbered(file: File) -> bool:
    """Nearly every line is a number and a sentence, and the numbers rise, as a column of labels does not."""
    lines = _lines(file)
    if len(lines) < 3 or not lines[-2].lstrip()[0].isdigit():
        return False
    if not lines[0].lstrip()[0].isdigit() and "\t" not in lines[0]:  # a title, but not a table's header
        del lines[0]
    found = [match for line in lines if (match := re.fullmatch(rf"{SENTENCE_NUMBER}([^\t]+)\s*", line))]
    rises = sum(int(before[1]) < int(after[1]) for before, after in pairwise(found))
    phrases = sum(" " in match[2].strip() or not match[2].isascii() for match in found)
    return (
        lines[0].lstrip()[0].isdigit()
        and len(found) >= max(0.9 * len(lines), 3)
        and rises >= 0.8 * (len(found) - 1)
        and phrases >= len(found) / 4
    )


def _lines(file: File) -> list[str]:
    return [line for line in file.head.split("\n") if line.strip()]


def _zip_lists(file: File, name: str) -> bool:
    """Whether a zip file has a member of this name."""
    if not is_zip(file):
        return False
    import io
    import zipfile

    try:
        return name in zipfile.ZipFile(io.BytesIO(file.data)).namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OverflowError):
        return False
