"""Each kind of file, from its bytes to the sentences that a model learns."""

import gzip
import json
from pathlib import Path

import pytest

import lmrepl
from lmrepl.corpus.loading import load_plain
from lmrepl.corpus.passages import exact_lines
from lmrepl.corpus.sources import documents, find_all
from lmrepl.corpus.summary import Summary
from lmrepl.errors import CorpusError, OptionError
from lmrepl.reading.options import ReadOptions
from lmrepl.tokens.edges import Edge
from tests.reading.samples import SAMPLES, SENTENCES, tarred, xlsx, zipped, zstd

SAID = ["we sail at six", "bring a coat", "which pier is it"]
ANDROID = (
    "31.01.24, 06:00 - Messages and calls are end-to-end encrypted.\n"
    "31.01.24, 06:01 - Ida Berg: we sail\nat six\n"
    "31.01.24, 06:02 - Ida Berg: bring a coat\n"
    "31.01.24, 06:03 - Öz: <Media omitted>\n"
    "31.01.24, 06:04 - Öz: which pier is it\n"
)
IPHONE = "".join(f"[1/31/24, 6:01:00\u202fPM] Ida: {text}\n" for text in [*SAID, "\u200eimage omitted"])
RICH_TEXT = ["we sail ", {"type": "bold", "text": "at six"}]
TELEGRAM = {"type": "personal_chat", "messages": [{"from": "Ida", "text": t} for t in [RICH_TEXT, *SAID[1:]]]}
JSON_LINES = "".join(json.dumps({"id": 7, "meta": {"text": text}}) + "\n" for text in SAID)
NUMBERED = "".join(f"{number}\t{text}\n" for number, text in enumerate(SAID, 1))
OTHER_ENCODINGS = {
    "cp1251": "Паром ушёл на рассвете, и никто не махал нам с берега\nЧайки летели следом\n",
    "shift_jis": "船は夜明けに出ました\n岸から手を振る人はいませんでした\n",
    "cp949": "나는 오늘 아침에 학교에 가서 친구를 만났다. 우리는 같이 점심을 먹고\n"
    "도서관에서 책을 읽었다.\n저녁에는 집에 돌아와서 가족과 함께 이야기를 나누었다.\n",
    "cp1254": "Vapur şafakta kalktı\nKıyıdan kimse el sallamadı, martılar peşimizden uçtu, ışık değişti\n",
    "cp1252": "Le garçon a déjà mangé à côté de la fenêtre\nOù est-il allé cet été\n",
    "gbk": "今天早上我们一起去学校\n他们都说这本书很好看\n",
    "utf-16": "Nobody waved from the café\nGulls followed\n",
}


def saved(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def written(corpus):
    rows = (corpus.sentences.row(index)[1:-1].tolist() for index in range(len(corpus.sentences)))
    return [corpus.codec.write([row]).text for row in rows]


def initials(edges):
    return "".join(Edge(edge).name[0] for edge in edges)


FILES = [
    ("marks.txt", "we sail \u200eat six\n\u202abring a coat\u202c\nwhich pier is it\u200f", {}),
    ("android.txt", ANDROID, {}),
    ("iphone.txt", IPHONE, {}),
    ("chat.zip", zipped({"_chat.txt": IPHONE, "1.jpg": b"\xff\xd8", "ticket.pdf": b"%PDF-"}), {}),
    ("result.json", json.dumps(TELEGRAM), {}),
    ("array.json", json.dumps([{"id": 1, "text": text} for text in SAID], indent=2), {}),
    ("array", json.dumps([{"id": 1, "text": text} for text in SAID]), {}),
    ("inner.json", json.dumps({"n": 3, "rows": [{"text": text} for text in SAID]}, indent=1), {}),
    ("strings.json", json.dumps(SAID), {}),
    ("list.tar.gz", gzip.compress(tarred({"eng/sentences.txt": NUMBERED})), {}),
    ("list.tgz", gzip.compress(tarred({"a.txt.zst": zstd.compress(NUMBERED.encode())})), {}),
    ("ends.txt", "".join(f"<|startoftext|>{text}<|endoftext|>\n" for text in SAID), {}),
    ("nested.jsonl", JSON_LINES, {}),
    ("nested.jsonl", JSON_LINES, {"field": "Meta.text"}),
    ("turns.jsonl", "\n".join(json.dumps({"m": [{"c": text}]}) for text in SAID), {"field": "m.0.c"}),
    ("frames.jsonl.zst", b"".join(zstd.compress(line.encode()) for line in JSON_LINES.splitlines(True)), {}),
    ("one.csv", "\n".join(SAID), {}),
    ("labels.csv", "".join(f'2,"{text}"\n' for text in SAID), {}),
    ("labels.csv", "".join(f'2,"{text}"\n' for text in SAID), {"field": "2"}),
    ("headed.csv", "id;said\n" + "".join(f"2;{text}\n" for text in SAID), {"field": "2"}),
    ("frame.csv", "0,1\n" + "".join(f"x,{text}\n" for text in SAID), {"field": "1"}),
    ("pairs.csv", "".join(f"a b,{text}\n" for text in SAID), {"field": "2", "no_header": True}),
    ("book.xlsx", xlsx([["Crossing"], ["id", "text"], *enumerate(SAID)], [["x", "y"], [1, 2]]), {}),
    ("song.txt", f"[Verse 1]\n{SAID[0]}\n{SAID[1]}\n\n[Pre-Chorus: Ida]\n{SAID[2]}\n", {}),
    ("page.txt", "".join(f"<p>{text}</p>" for text in SAID), {"file_format": "HTML"}),
]


@pytest.mark.parametrize(("name", "content", "options"), FILES, ids=[each[0] for each in FILES])
def test_only_the_text_is_learnt(name, content, options):
    assert written(lmrepl.load_corpus(saved(name, content), **options)) == SAID


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('tweet_id,source,text\n1,Web Client,"fog &amp; rain &gt; sun"\n', ["fog & rain > sun"]),
        (
            'id,kind,text\n1,b,"Dear Ida,\nwe sail, at last.\nLove, Bo"\n',
            ["Dear Ida,\nwe sail, at last.\nLove, Bo"],
        ),
        ("yes, at six\nbring a coat\nno, the red one\n", ["yes, at six", "bring a coat", "no, the red one"]),
        ("0,yes\n1,bring a coat\n2,it is cold\n", ["yes", "bring a coat", "it is cold"]),
        ("ham,we sail\nspam,win now\nham,it is cold\n", ["we sail", "win now", "it is cold"]),
        ("said,2023,2024\nwe sail,1,2\n", ["we sail"]),
        ("bring a coat\nyes, at six\nit is cold\n", ["bring a coat", "yes, at six", "it is cold"]),
        ('id,text\n1,"he said "go" once"\n2,we went\n', ['"he said "go" once"', "we went"]),
    ],
)
def test_awkward_tables(content, expected):
    assert ["\n".join(lines) for lines in document_lines(saved("a.csv", content))] == expected


def document_lines(path):
    """The lines that --keep-lines reads, for each document in a file."""
    options, summary = ReadOptions(keep_lines=True), Summary()
    [(_, document)] = documents(find_all([path]), options, summary)
    return exact_lines(document, options, summary.left_out)


def test_a_first_row_that_may_be_a_record_is_not_lost_unseen(caplog):
    assert written(lmrepl.load_corpus(saved("a.csv", "name\nida\nbo\n"))) == ["ida", "bo"]
    assert "--no-header" not in caplog.text
    with pytest.raises(CorpusError, match=r"--field 'uma' or with --no-header"):
        lmrepl.load_corpus(saved("a.csv", "uma\nida\nbo\n"))
    assert written(lmrepl.load_corpus("a.csv", field="uma")) == ["ida", "bo"]
    assert written(lmrepl.load_corpus("a.csv", no_header=True)) == ["uma", "ida", "bo"]


def test_a_speaker_is_chosen_in_any_case_and_the_others_are_listed(run):
    saved("chat.txt", ANDROID)
    assert written(lmrepl.load_corpus("chat.txt", speaker="IDA  berg")) == SAID[:2]
    assert lmrepl.train("ngram", "chat.txt").evaluate("chat.txt", speaker="öz").tokens == 5
    summary = run("next", "-c", "chat.txt", "we").err.splitlines()[0]
    assert "taken for a WhatsApp chat · speakers Ida Berg, Öz · left out 1 system line" in summary
    assert "Read chat: 1 sentence," in run("score", "-c", "chat.txt", "--speaker", "öz", stdin=b"it\n").err
    with pytest.raises(OptionError, match=r"'Bo'.*Ida Berg, Öz"):
        lmrepl.load_corpus("chat.txt", speaker="Bo")
    with pytest.raises(OptionError, match="has none"):
        lmrepl.load_corpus(saved("a.txt", "we sail"), speaker="Bo")


def test_as_text_takes_a_file_as_it_stands():
    for content in (ANDROID, "[Chorus]\nla la<|endoftext|>"):
        words = lmrepl.load_corpus(saved("a.txt", content), file_format="text").codec.vocabulary.words
        assert {"omitted", "chorus"} & set(words)


@pytest.mark.parametrize(("format", "genre"), [("whatsapp", "list"), ("srt", "prose"), ("docx", "prose")])
def test_genre(format, genre):
    assert lmrepl.load_corpus(saved(*SAMPLES[format])).codec.genre == genre


@pytest.mark.parametrize(
    ("name", "content", "edges"),
    [
        ("a.txt", "a b\nc d\n<|endoftext|>\ne f<|endoftext|><|endoftext|>g\n\nh", "DLDDP"),
        ("a.html", "<p>We left. It rained.</p><p>Sun came.</p>", "DNP"),
        ("a.txt", ANDROID, "DLL"),
        (*SAMPLES["tweets"], "DDD"),
        ("a.zip", zipped({"a.txt": "a\nb", "b.srt": SAMPLES["srt"][1]}), "DLDLL"),
    ],
    ids=["end marks", "page", "chat", "tweets", "archive"],
)
def test_edges(name, content, edges):
    assert initials(lmrepl.load_corpus(saved(name, content)).edges) == edges


def test_a_damaged_file_is_refused_alone_and_counted_among_others():
    Path("shelf").mkdir()
    saved("shelf/a.docx", SAMPLES["docx"][1][:-40])
    saved("shelf/b.zip", zipped({"b.pdf": b"%PDF-1.4", "c.epub": SAMPLES["epub"][1]}))
    with pytest.raises(CorpusError, match=r"a\.docx.*damaged"):
        lmrepl.load_corpus("shelf/a.docx")
    corpus = lmrepl.load_corpus("shelf")
    assert (written(corpus), corpus.notes[-1]) == (SENTENCES, "left out 2 non-text files")


def test_exact_lines_give_a_plain_file_back():
    text = "\nIDA:\n    We sail. At six,\n\tor later \n\n\n[Chorus]\nCHAPTER 2\n\n"
    [lines] = document_lines(saved("a.txt", text.replace("\n", "\r\n")))
    assert "".join(line + "\n" for line in lines) == text


def test_exact_lines_of_a_chat_have_its_names():
    assert document_lines(saved("a.txt", ANDROID)) == [
        ["Ida Berg: we sail", "at six", "Ida Berg: bring a coat", "Öz: which pier is it"]
    ]


@pytest.mark.parametrize(
    ("keep_lines", "expected"),
    [
        (False, ["We sail. It is cold.", "Go.", "Stay."]),
        (True, ["We sail. It", " is cold.", "Go.", "Stay."]),
    ],
)
def test_untokenised_passages(keep_lines, expected):
    saved("a.txt", "We sail. It\n is cold.\n\nGo.\n<|endoftext|>\n\nStay.")
    assert load_plain(["a.txt"], ReadOptions("prose", keep_lines=keep_lines)).passages == expected


@pytest.mark.parametrize("encoding", OTHER_ENCODINGS)
def test_an_encoding_is_the_same_in_a_corpus_under_file_and_under_eval(run, encoding):
    text = OTHER_ENCODINGS[encoding]
    saved("plain.txt", text)
    saved("other.txt", text.encode(encoding))
    corpus = lmrepl.load_corpus("other.txt")
    assert written(corpus) == written(lmrepl.load_corpus("plain.txt")) and corpus.encoding != "utf-8"
    lmrepl.train("ngram", corpus).save("m")
    for call in ("score -m m --file {}", "eval -m m {}"):
        other, plain = (run(*call.format(name).split()) for name in ("other.txt", "plain.txt"))
        assert other.raw == plain.raw and corpus.encoding in other.err
    kept = run("filter", "-m", "m", "--max-perplexity", "1e9", "--file", "other.txt")
    assert kept.raw == text.encode(encoding)


def test_a_stray_byte_or_a_late_accent_garbles_nothing(run, monkeypatch):
    monkeypatch.setattr("lmrepl.reading.stream._BATCH_BYTES", 200)
    french = OTHER_ENCODINGS["cp1252"]
    lmrepl.train("ngram", saved("a.txt", french)).save("m")
    for data in (
        french.encode() * 90 + b"\xff\n" + french.encode(),
        b"Il dort.\n" * 500 + french.encode("cp1252") * 9,
    ):
        assert "garçon" in lmrepl.load_corpus(saved("a.txt", data)).codec.vocabulary.words
        assert "garçon" in run("tokenize", "-m", "m", "--file", "a.txt").raw.decode()


@pytest.mark.parametrize("encoding", ["cp1252", "gbk"])
def test_an_arpa_file_in_another_encoding(encoding):
    words = list(dict.fromkeys(OTHER_ENCODINGS[encoding].split()))
    entries = "".join(f"-1\t{word}\n" for word in ["<s>", "</s>", "<unk>", *words])
    arpa = f"\\data\\\nngram 1={len(words) + 3}\n\n\\1-grams:\n{entries}\n\\end\\\n"
    assert lmrepl.load_model(saved("a.arpa", arpa.encode(encoding))).codec.vocabulary.words[3:] == words


def test_records_on_a_stream(run):
    lmrepl.train("ngram", saved("a.txt", "\n".join(SAID))).save("m")
    expected = run("score", "-m", "m", "--file", "a.txt").raw
    table = "".join(f'2,"{text}"\r\n,\r\n' for text in SAID).encode()
    for data, flags in [
        (
            zstd.compress(JSON_LINES[:9].encode()) + zstd.compress(JSON_LINES[9:].encode()),
            "--field meta.text",
        ),
        (json.dumps([{"text": text} for text in SAID], indent=1).encode(), "--field text"),
        (table, "--field 2 --no-header"),
    ]:
        assert run("score", "-m", "m", *flags.split(), stdin=data).raw == expected
    kept = run("filter", "-m", "m", "--max-perplexity", "1e9", "--field", "2", stdin=b"n,said\r\n" + table)
    assert kept.raw == b"n,said\r\n" + table.replace(b"\r\n,", b"")
    assert "--field" in run("score", "-m", "m", stdin=JSON_LINES.encode()).err


@pytest.mark.parametrize("options", [{}, {"unit": "char"}, {"pretokenized": True}])
def test_a_line_break_in_a_record_ends_a_sentence_of_a_model_of_lines(options):
    model = lmrepl.train("ngram", lmrepl.corpus_from_text("\n".join(SAID), **options))
    record = "\n\n".join(SAID)
    first, whole, last = model.score_lines([SAID[0], record, SAID[1]])
    assert whole.log10 == pytest.approx(first.log10 + last.log10 + model.score(SAID[2]).log10)
    assert whole.tokens == model.evaluate(saved("a.jsonl", json.dumps({"text": record}))).tokens
    assert model.tokenize(record) == [model.tokenize(text)[0] for text in SAID]
