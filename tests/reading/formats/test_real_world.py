"""Files as the programs that write them really do, each with a trait that can lose or add words."""

import io
import json
import tarfile
import zipfile
from pathlib import Path

import pytest

import lmrepl
from tests.reading import samples
from tests.reading.samples import ass, docx, epub, letter, mbox, messenger, pdf, slack, srt, word_run, zipped

ONE, TWO, THREE = "The kite rose.", "Its string snapped.", "We ran after it."
COMPATIBILITY = 'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
RUSSIAN = "Змей поднялся над полем, и мы побежали за ним до самой реки."


def load(name, content, **options):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return lmrepl.load_corpus(name, **options)


def sentences(corpus):
    rows = (corpus.sentences.row(row)[1:-1].tolist() for row in range(len(corpus.sentences)))
    return [corpus.codec.write([row]).text for row in rows]


def paragraph(*runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(runs)}</w:p>"


def vtt(*cues):
    return "WEBVTT\n\n" + "".join(f"00:0{at}.000 --> 00:0{at}.900\n{cue}\n\n" for at, cue in enumerate(cues))


def strict_xlsx():
    saved = zipfile.ZipFile(io.BytesIO(samples.xlsx([[ONE], [TWO]])))
    strict = {
        b"schemas.openxmlformats.org/spreadsheetml/2006/main": b"purl.oclc.org/ooxml/spreadsheetml/main",
        RELATIONS[7:].encode(): b"purl.oclc.org/ooxml/officeDocument/relationships",
    }
    parts = {name: saved.read(name) for name in saved.namelist()}
    for old, new in strict.items():
        parts = {name: part.replace(old, new) for name, part in parts.items()}
    return zipped(parts)


def tar_with_legacy_names():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.GNU_FORMAT, encoding="latin-1") as archive:
        for name, text in (("é.txt", ONE), ("ê.txt", TWO)):
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def tweets_with_a_long_one():
    cut = [{"tweet": {"id": "4", "full_text": "The kite rose over the field and then… https://t.co/x"}}]
    whole = [{"noteTweet": {"core": {"text": "The kite rose over the field and then it fell."}}}]
    return zipped(
        {
            "data/tweets.js": f"window.YTD.tweets.part0 = {json.dumps(cut)}",
            "data/note-tweet.js": f"window.YTD.note_tweet.part0 = {json.dumps(whole)}",
        }
    )


TEXTS = {
    "a.odt": (samples.odt(f"<text:p>{ONE}</text:p><text:p>{TWO}</text:p>"), [ONE, TWO]),
    "a.pptx": (samples.pptx(ONE, TWO), [ONE, TWO]),
    "a.tex": (
        f"\\documentclass{{book}}\\begin{{document}}\n{ONE} % no\n\\[ x^2 \\]\n\n{TWO}\n\\end{{document}}",
        [ONE, TWO],
    ),
    "a.ipynb": (samples.notebook(("markdown", ONE), ("code", "print(1)"), ("markdown", TWO)), [ONE, TWO]),
    "a.mbox": (mbox(letter(ONE), letter(f"{TWO}\n\nOn Monday, Ida Roe wrote:\n> {ONE}")), [ONE, TWO]),
    "a.eml": (
        letter("Caf=C3=A9 at noon.", headers="Content-Transfer-Encoding: quoted-printable"),
        ["Café at noon."],
    ),
    "a.ass": (ass("{\\i1}The kite\\Nrose.", ("Comment", 1, "", "retime this"), TWO), [ONE, TWO]),
    "a.sbv": (f"0:00:01.000,0:00:02.000\n{ONE}\n\n0:00:03.000,0:00:04.000\n{TWO}\n", [ONE, TWO]),
    "tweets.zip": (tweets_with_a_long_one(), ["The kite rose over the field and then it fell."]),
    "space.vtt": (vtt(ONE, f" \n{TWO}", THREE), [ONE, TWO, THREE]),
    "credit.srt": (
        srt(ONE, "Send the subtitles by Friday.", TWO),
        [ONE, "Send the subtitles by Friday.", TWO],
    ),
    "wiki.html": (
        '<!DOCTYPE html><meta name="generator" content="MediaWiki 1.43"><div class="mw-parser-output">'
        f'<p>{ONE}<sup class="reference">[1]</sup> {TWO}</p><ol class="references"><li>Roe, Kites, 1990.</li>'
        '</ol></div><div id="catlinks" class="catlinks">Categories: Toys.</div>',
        [ONE, TWO],
    ),
    "wiki_07": (f'<doc id="3" url="x" title="Kite">\nKite\n\n{ONE} {TWO}\nHistory.\n</doc>\n', [ONE, TWO]),
    "headings.txt": (f"{ONE}\n\n== History ==\n{TWO}\n\n=== Later ===\n{THREE}\n", [ONE, TWO, THREE]),
    "reviews.csv": (
        f'review,stars\n"{ONE}<br /><br />{TWO}",5\n"Wind &amp; rain came.",2\n',
        [ONE, TWO, "Wind & rain came."],
    ),
    "embed.html": (f"<!DOCTYPE html><p>{ONE}</p><embed hidden><p>{TWO}</p>", [ONE, TWO]),
    "imprint.epub": (
        epub(
            {
                "a": '<section xmlns:epub="http://www.idpf.org/2007/ops" epub:type="imprint">'
                "<p>Printed in Hull.</p></section>",
                "b": f"<p>{ONE}</p>",
            }
        ),
        [ONE],
    ),
    "cdata.epub": (epub({"a": f"<p>{ONE}</p><p><![CDATA[{TWO}]]></p>"}), [ONE, TWO]),
    "emoji.docx": (
        docx(
            paragraph(
                word_run("It rose "),
                f'<w:r><mc:AlternateContent {COMPATIBILITY}><mc:Choice Requires="w16se"/>'
                "<mc:Fallback><w:t>🪁</w:t></mc:Fallback></mc:AlternateContent></w:r>",
                word_run(" at noon."),
            )
        ),
        ["It rose 🪁 at noon."],
    ),
    "shown.docx": (
        docx(paragraph(f'<w:r><w:rPr><w:vanish w:val="off"/></w:rPr><w:t>{ONE}</w:t></w:r>')),
        [ONE],
    ),
    "joined.docx": (
        docx(
            paragraph(word_run("The kite "), properties="<w:rPr><w:del/></w:rPr>")
            + paragraph(word_run("rose."))
        ),
        [ONE],
    ),
    "embeds.docx": (
        docx(
            paragraph(word_run(ONE)) + f'<w:altChunk xmlns:r="{RELATIONS}" r:id="page"/>',
            {"word/page.html": f"<html><body><p>{TWO}</p></body></html>"},
        ),
        [ONE, TWO],
    ),
    "turned.pdf": (
        pdf([(50, 700, 10, "The kite rose over the field and"), (50, 688, 10, "then it fell.")]).replace(
            b"/Parent 2 0 R", b"/Rotate 90   "
        ),
        ["The kite rose over the field and then it fell."],
    ),
    "strict.xlsx": (strict_xlsx(), [ONE, TWO]),
    "skips.txt.zst": (b"\x50\x2a\x4d\x18\x02\0\0\0hi" + samples.zstd.compress(ONE.encode()), [ONE]),
    "legacy.tar": (tar_with_legacy_names(), [ONE, TWO]),
    "label.html": (
        '<meta charset="iso-8859-9"><p>“Uçurtma düştü.”</p>'.encode("cp1254"),
        ['"Uçurtma düştü."'],
    ),
}


@pytest.mark.parametrize("name", TEXTS)
def test_only_and_all_of_its_words_are_learnt(name):
    content, expected = TEXTS[name]
    if format := {"a.odt": "odt", "a.pptx": "pptx", "a.tex": "latex"}.get(name):
        samples.skip_if_unreadable(format)
    straight = str.maketrans("“”", '""')
    assert [each.translate(straight) for each in sentences(load(name, content))] == expected


SAID = [("Ida", "tea & cake at five"), ("Bo Lind", "très bien 😀"), ("Ida", "bring the kite")]


def lines(template):
    return "".join(template.format(name=name, text=text) for name, text in SAID)


CHATS = {
    "message_1.json": messenger(*SAID, {"sender_name": "Ida", "photos": [{"uri": "a.jpg"}]}),
    "2023-06-05.json": slack(
        {"subtype": "channel_join", "text": "<@U1> has joined the channel"},
        *({"user": n, "user_profile": {"real_name": n}, "text": t.replace("&", "&amp;")} for n, t in SAID),
    ),
    "old.txt": lines("05/06/13, 7:05:11 PM: {name}: {text}\n"),
    "marks.txt": lines("\ufeff[05/06/2023, \ufeff19:05:11] {name}: {text}\n"),
    "tight.txt": lines("[05/06/23, 7:05:11PM] {name}: {text}\n"),
}


@pytest.mark.parametrize("name", CHATS)
def test_a_chat_has_its_speakers_and_no_notices(name):
    assert samples.dialogue(samples.read(name, CHATS[name])) == SAID


def test_irc_and_a_zipped_slack_export():
    log = "[19:05] <ida> tea at five\n[19:05] *** bo has joined #kites\n[19:06] <bo> very good\n"
    assert samples.dialogue(samples.read("a.log", log)) == [("ida", "tea at five"), ("bo", "very good")]
    export = {"users.json": '[{"id": "U1", "name": "ida"}]', "channels.json": '[{"name": "kites"}]'}
    export["kites/2023-06-05.json"] = slack("see <https://example.org|the plan>")
    assert sentences(load("a.zip", zipped(export), speaker="ida")) == ["see the plan"]


@pytest.mark.parametrize("cue", ["{}: {}", "<v {}>{}</v>"])
def test_a_comma_or_bracket_in_a_name_keeps_speakers_apart(cue):
    said = [("Ida (Sales)", ONE), ("Lind, Bo", TWO), ("Ida (Legal)", THREE)] * 2
    assert samples.dialogue(samples.read("a.vtt", vtt(*(cue.format(*each) for each in said)))) == said


def test_sentence_ends_at_bullets_and_not_in_citations():
    assert len(load("a.txt", "• the kite rose\n• it fell\n* we ran\n", split="prose").sentences) == 3
    assert len(load("b.txt", "So said Roe et al. (1990) in print. It rose.", split="prose").sentences) == 2


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("The kite rose over the field.\n" * 800 + f"{RUSSIAN}\n" * 30, "cp1251"),
        ("凧が空に上がった。\n" * 9, "iso2022_jp"),
    ],
    ids=["late", "escapes"],
)
def test_the_whole_file_decides_its_encoding(text, encoding):
    assert sentences(load("a.txt", text.encode(encoding))) == sentences(load("b.txt", text))


REFUSED = {
    "messages.html": (
        '<!DOCTYPE html><title>Exported Data</title><div class="page_wrap"><div class="page_body chat_page">'
        '<div class="history"><div class="message default clearfix" id="message1"><div class="from_name">Ida'
        '</div><div class="text">hi</div></div></div></div></div>',
        "Telegram.*JSON",
    ),
    "a.doc": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "(?i)word|docx"),
    "a.gguf": (b"GGUF\3\0\0\0" + bytes(100), "GGUF"),
    "a.ods": (
        zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": "<a>b c</a>"}),
        "export its text",
    ),
    "tags.txt": ('<row id="7"><cell k="a">1</cell><cell k="b">2</cell></row>\n' * 60, "--as text"),
    "stamps.txt": ("2023-06-05 07:00:11,204 10.0.0.7 GET /a/7?x=1 200 512\n" * 60, "--as text"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_not_running_text_is_refused_by_name(name):
    content, advice = REFUSED[name]
    with pytest.raises(lmrepl.LmreplError, match=advice):
        load(name, content)


@pytest.mark.parametrize(
    "options", [{"file_format": "text"}, {"pretokenized": True}, {"unit": "char", "keep_lines": True}]
)
def test_it_can_be_read_anyway(options):
    assert len(load("tags.txt", REFUSED["tags.txt"][0], **options).sentences)


def test_no_real_corpus_is_refused(data):
    books = [
        data / "prose" / "alice_11-0.txt",
        data / "prose" / "tinyshakespeare.txt",
        data / "ptb" / "ptb.valid.txt",
    ]
    assert all(lmrepl.load_corpus(book).words for book in books)
