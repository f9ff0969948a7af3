"""Cheap tests of a file's content. They look only at its start, or at the list in a zip file."""

import codecs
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
# Until 2017 an iPhone wrote no brackets. A log has such stamps too, but with the year first.
OLD_IPHONE_STAMP = rf"(?=\d\d?[./-]){_DATE},? {_MINUTE}[:.]\d\d{_WORDS}{{0,8}}:{_SPACE}"
WHATSAPP_STAMPS = (ANDROID_STAMP, IPHONE_STAMP, OLD_IPHONE_STAMP)

_IRC_STAMP = (
    r"[\[(]?(?:\d{1,4}[./-]\d\d?[./-]\d{1,4}[ T]|\w{3} [ \d]\d )?\d\d?:\d\d(?::\d\d)?(?:Z| [AP]M)?[\])]?"
)
_NICK = r"(?:[^\W\d]|[][\\`^{|}])[^\s<>]{0,39}"
# "<nick> ", with a mark of rank inside, or WeeChat's column between tabs.
IRC_MESSAGE = (
    rf"(?:{_IRC_STAMP}\s{{1,20}})?<[ @+%&~]{{0,20}}(?P<nick>{_NICK})>(?:\s|$)"
    rf"|\d{{4}}-\d\d-\d\d \d\d:\d\d:\d\d\t[@+%&~]?(?P<column>{_NICK})\t"
)

MBOX_SEPARATOR = rb"(?m)^From \S{0,200}.{0,80} \d\d?:\d\d.{0,40}\n(?=[\w-]{1,80}:)"
WIKI_ARTICLE = r'(?m)^<doc id="[^\n]{0,2000}">$'
WIKI_HEADING = r"(={2,6})([^=\n]{1,200})\1"
WORD_MAIN_PART = r"word/document\d*\.xml"  # Word on the web calls it document2.xml

_CUE_TIME = r"(?:\d{1,3}:)?\d\d?:\d\d?(?:[,.]\d{1,3})?"
CUE_TIMING = rf"(?m)^[ \t]{{0,9}}({_CUE_TIME}) {{0,9}}--?> {{0,9}}({_CUE_TIME}).*"
SBV_TIMING = r"(?m)^(\d{1,3}:\d\d:\d\d\.\d{1,3}),(\d{1,3}:\d\d:\d\d\.\d{1,3})[ \t]{0,9}$"

# "7<tab>", "7. " or "7) ". Tatoeba's lists put a language's code after the number.
SENTENCE_NUMBER = r" {0,9}(\d{1,12})(?:\t[a-z]{3}\t|[.)]?\t|[.)] )"

# Up to three words with no small letter first, and a colon.
SPEAKER_LABEL = r"((?![a-z])[^\W\d_][\w.'’-]{0,24}(?: (?![a-z])[\w.'’-]{1,24}){0,2})(?::[ \xa0]|：)"
_LOG_LEVELS = frozenset(("DEBUG", "INFO", "WARN", "WARNING", "ERROR"))

_DISCORD_COLUMNS = ({"authorid", "author", "date", "content"}, {"id", "timestamp", "contents", "attachments"})
_MAIL_HEADERS = {b"subject", b"message-id", b"mime-version", b"date"}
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
    return "META-INF/container.xml" in file.zip_names


def is_docx(file: File) -> bool:
    return any(re.fullmatch(WORD_MAIN_PART, name) for name in file.zip_names)


def is_xlsx(file: File) -> bool:
    return "xl/workbook.xml" in file.zip_names


def is_pptx(file: File) -> bool:
    return "ppt/presentation.xml" in file.zip_names


def is_odt(file: File) -> bool:
    """The standard puts the type first, and unpacked."""
    return is_zip(file) and file.data.startswith(b"mimetypeapplication/vnd.oasis.opendocument.text", 30)


def is_rtf(file: File) -> bool:
    return file.data.startswith(b"{\\rtf")


def is_mbox(file: File) -> bool:
    start = _start(file)
    return start.startswith(b"From ") and bool(re.match(MBOX_SEPARATOR, start))


def is_eml(file: File) -> bool:
    """A block of headers with a sender, and something else that only mail has."""
    block = _start(file).partition(b"\n\n")[0].lower()
    if b"from:" not in block and b"received:" not in block:
        return False
    names = [line.partition(b":")[0] for line in block.split(b"\n") if not line[:1].isspace()]
    is_mail = b"received" in names or (b"from" in names and not _MAIL_HEADERS.isdisjoint(names))
    return is_mail and all(re.fullmatch(rb"[\w-]*", name) for name in names)


def is_latex(file: File) -> bool:
    first = next((line for line in _lines(file) if not line.startswith("%")), "")
    return first.startswith("\\") and "\\documentclass" in file.head


def is_mediawiki(file: File) -> bool:
    links = re.findall(r"\[\[[^][\n]{1,200}\]\]", file.head) if "[[" in file.head else ()
    return len(links) >= 2 and ("'''" in file.head or "{{" in file.head or _has_wiki_heading(file))


def is_wikipedia(file: File) -> bool:
    if file.head.startswith(("<doc ", '{"id"')):
        return bool(re.match(rf'{WIKI_ARTICLE}|\{{"id": "\d+", "revid": "\d*", "url":', file.head))
    return _has_wiki_heading(file)


def _has_wiki_heading(file: File) -> bool:
    """Wikipedia's paragraphs are never wrapped, as those of a program's notes with such headings are."""
    if "\n==" not in f"\n{file.head}":
        return False
    lines = _lines(file)
    wrapped = sum(
        len(line) > 50 and line[-1].isalpha() and after[0].islower() for line, after in pairwise(lines)
    )
    return wrapped < len(lines) / 10 and any(re.fullmatch(WIKI_HEADING, line.strip()) for line in lines)


def is_notebook(file: File) -> bool:
    return file.head.startswith("{") and bool(re.search(r'"cell_type":\s*"|"nbformat":\s*\d', file.head))


def is_messenger(file: File) -> bool:
    return bool(re.match(r'(?s)\{\s*"participants":\s*\[.*"(?:sender_name|senderName)":', file.head))


def is_slack(file: File) -> bool:
    patterns = (r"\A\[\s*\{", r'"type":\s*"message"', r'"ts":\s*"\d+\.\d+"')
    return file.head.startswith("[") and all(re.search(pattern, file.head) for pattern in patterns)


def is_irc(file: File) -> bool:
    """Most lines have a stamp, and somebody speaks after one."""
    if "<" not in file.head and "\t" not in file.head:
        return False
    lines = _lines(file)
    stamped = [line for line in lines if re.match(_IRC_STAMP, line)]
    spoken = (found for line in stamped if (found := re.match(IRC_MESSAGE, line)))
    names = {found["nick"] or found["column"] for found in spoken}
    return (
        len(stamped) > len(lines) / 2 and bool(names) and not {name.upper() for name in names} & _LOG_LEVELS
    )


def is_whatsapp(file: File) -> bool:
    return whatsapp_stamp(file) is not None


def whatsapp_stamp(file: File) -> str | None:
    """The pattern of the stamps, if the text opens with one and somebody speaks."""
    opening = "\n".join(_lines(file)[: _TITLE_LINES + 1]).replace("\ufeff", "")
    if re.search(r"\d[:.h ]{1,3}\d\d", opening):  # spares most texts the compiling of the long patterns
        for stamp in WHATSAPP_STAMPS:
            if re.search(f"(?m)^{stamp}", opening) and re.search(
                f"(?m)^{stamp}.{{1,80}}:{_SPACE}", file.head.replace("\ufeff", "")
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


def is_sbv(file: File) -> bool:
    return file.head[:1].isdigit() and bool(re.match(SBV_TIMING, file.head))


def is_ass(file: File) -> bool:
    return file.head[:13].lower() == "[script info]"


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


def _start(file: File) -> bytes:
    """For mail, whose parts each have an encoding of their own."""
    return file.data[:4096].removeprefix(codecs.BOM_UTF8).lstrip().replace(b"\r\n", b"\n")
