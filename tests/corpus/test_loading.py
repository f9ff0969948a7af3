import gzip
import io
import re
import sys
import textwrap

import pytest

from lmrepl.corpus import layout
from lmrepl.corpus.loading import corpus_from_text, load_corpus, load_for
from lmrepl.errors import CorpusError, OptionError
from lmrepl.ids import END, MARKERS, START, UNKNOWN
from lmrepl.reading.options import ReadOptions

AUTO = ReadOptions()
STORY = [
    "The ferry left the harbour an hour before the sun came up over the hills.",
    "Nobody on board had slept, and the cook was already burning the toast.",
    "By noon the wind had dropped and the island lay flat on the water ahead of them.",
]
WRAPPED = "\n\n".join([textwrap.fill(" ".join(STORY), 50)] * 3)


def load(text, split="auto", **options):
    return corpus_from_text(text, "t", ReadOptions(split), **options)


def rows(corpus):
    return [corpus.sentences.row(index)[1:-1].tolist() for index in range(len(corpus.sentences))]


def tokens(corpus):
    return [" ".join(map(corpus.codec.vocabulary.word, row)) for row in rows(corpus)]


def written(corpus):
    return [corpus.codec.write([row]).text for row in rows(corpus)]


@pytest.mark.parametrize("text", [WRAPPED, WRAPPED.replace("\n\n", "\n"), "\n".join([" ".join(STORY)] * 3)])
def test_prose_is_cut_into_sentences_however_it_is_wrapped(text):
    corpus = load(text)
    assert (corpus.split, corpus.options.split, written(corpus)) == ("prose", "prose", STORY * 3)


@pytest.mark.parametrize(
    "lines",
    [
        STORY,
        [line.lower() for line in STORY],
        [
            "cheap flights to lisbon in may",
            "how long to boil an egg at home",
            "best boots for walking in snow",
        ],
        [
            "The tide comes in across the sand",
            "And takes the castle that we made,",
            "But leaves the bucket be.",
        ],
        ["Emma", "Olivia", "Noah"],
    ],
)
def test_lists_queries_and_verse_stay_a_sentence_a_line(lines):
    corpus = load("\n".join(lines * 5))
    assert (corpus.split, len(corpus.sentences)) == ("lines", 15)


@pytest.mark.parametrize("split", ["auto", "lines", "paragraphs"])
def test_working_in_slabs_changes_nothing(monkeypatch, split):
    whole = tokens(load(WRAPPED, split))
    monkeypatch.setattr(layout, "_BLOCK_CHARACTERS", 30)
    assert tokens(load(WRAPPED, split)) == whole


def test_a_named_split_is_obeyed():
    assert written(load(WRAPPED, "paragraphs")) == [" ".join(STORY)] * 3
    assert len(load(WRAPPED, "lines").sentences) == len(WRAPPED.replace("\n\n", "\n").split("\n"))
    assert tokens(load("It\nrains. Go", "prose")) == ["it rains .", "go"]
    with pytest.raises(OptionError, match="--split prose"):
        load("a b", "prose", pretokenized=True)


def test_a_book_loses_its_licence_title_page_and_headings():
    corpus = load(
        "This eBook is for anyone.\n\n*** START OF THE PROJECT GUTENBERG EBOOK FERRY ***\n\n"
        f"Produced by a volunteer.\n\nTHE FERRY\n\nBy Nobody\n\nCHAPTER I. At Sea\n{WRAPPED}\n\n  * * *\n\n"
        f"[Illustration: A boat]\n\nChapter 2\n\n{WRAPPED}\n\nEnd of Project Gutenberg's Ferry\n\n"
        "*** END OF THE PROJECT GUTENBERG EBOOK FERRY ***\n\nThe licence follows."
    )
    assert written(corpus) == STORY * 6
    assert corpus.notes == ("left out the Project Gutenberg header and licence", "left out 6 headings")


def test_a_play_loses_its_speakers_unless_the_split_is_named():
    play = "ANNA:\nWho is there?\n\nOld Man:\nOnly I.\n\n" * 6
    assert written(load(play)) == ["Who is there?", "Only I."] * 6
    assert load(play).notes == ("left out 12 speaker lines",)
    assert len(load(play, "lines").sentences) == 24


def test_markdown_loses_its_marks(tmp_path):
    notes = "# Notes\n\n- Buy **fresh** `milk`.\n- See [the map](http://a.org).\n\n```\nx = 1\n```\n> Rest.\n"
    (tmp_path / "notes.md").write_text(notes)
    assert written(load_corpus([tmp_path], AUTO)) == ["Buy fresh milk.", "See the map.", "Rest."]


def test_chinese_needs_no_flag():
    corpus = load("小猫喝水。小狗喝汤。")
    assert written(corpus) == ["小猫喝水。", "小狗喝汤。"]
    assert min(map(len, rows(corpus))) >= 3
    sentence = "今天早上我们一起去学校，路上看见了很多小鸟。"
    assert written(load(textwrap.fill(sentence * 9, 17))) == [sentence] * 9


@pytest.mark.parametrize("pretokenized", [False, True])
def test_markers_bom_and_odd_spaces(pretokenized):
    corpus = load("\ufeff<s> the <unk> sank </s>\r\na\x0b<s>\xa0tag\u3000end\r\n", pretokenized=pretokenized)
    assert tokens(corpus) == ["the <unk> sank", "a tag end"]
    assert corpus.sentences.ids[:5].tolist() == [START, 3, UNKNOWN, 4, END]
    assert corpus.words == 6


def test_punctuation_alone_does_not_stop_a_load():
    assert written(load('(yes)\n"no"')) == ["(yes)", '"no"']


def test_an_endless_line_loads_with_a_warning(caplog):
    corpus = load(" ".join(f"w{number % 50}" for number in range(200_000)))
    assert (len(corpus.sentences), corpus.words) == (1, 200_000)
    assert "200,000 tokens" in caplog.text


def test_tokenised_text_without_the_flag_gets_a_hint(caplog):
    load("well , it rains .\n" * 30)
    assert "--pretokenized" in caplog.text


def test_files_folders_and_stdin_make_one_corpus(tmp_path, monkeypatch):
    (tmp_path / "notes" / "deep").mkdir(parents=True)
    (tmp_path / "notes" / "a.txt").write_text("one", "utf-16")
    (tmp_path / "notes" / ".hidden").write_text("secret")
    (tmp_path / "notes" / "b.pdf").write_text("%PDF-1.4")
    (tmp_path / "notes" / "deep" / "c.csv").write_text("id,text\n1,two cats")
    (tmp_path / "d.jsonl.gz").write_bytes(gzip.compress(b'{"n": 1, "body": "three"}'))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"four")))
    corpus = load_corpus([tmp_path / "notes", str(tmp_path / "d.jsonl.gz"), "-"], AUTO)
    assert tokens(corpus) == ["one", "two cats", "three", "four"]
    assert (corpus.name, corpus.encoding) == ("notes+d+stdin", "utf-16, utf-8")
    assert "left out 1 non-text file" in corpus.notes


def test_a_folder_is_not_stopped_by_a_table_without_text(tmp_path):
    (tmp_path / "a.txt").write_text("one")
    (tmp_path / "b.csv").write_text("x,y\n1,2")
    corpus = load_corpus([tmp_path], AUTO)
    assert (tokens(corpus), corpus.notes) == (["one"], ("left out 1 non-text file",))


def test_records_never_run_into_each_other(tmp_path):
    (tmp_path / "a.csv").write_text('id,text\n1,"It rains. We stay in,"\n2,Go. Now\n')
    assert tokens(load_corpus([tmp_path / "a.csv"], ReadOptions("prose"))) == [
        "it rains .",
        "we stay in ,",
        "go .",
        "now",
    ]


def test_what_cannot_be_loaded_is_one_line(tmp_path):
    (tmp_path / "empty.txt").write_text(" \n")
    for source, cause in [
        (tmp_path / "empty.txt", "empty"),
        (tmp_path / "absent.txt", "no file"),
        ("evryday", "did you mean everyday"),
        ("", "no file"),
        ("x" * 5000, "no file"),
    ]:
        with pytest.raises(CorpusError, match=cause) as refusal:
            load_corpus([source], AUTO)
        assert "\n" not in str(refusal.value)


def test_test_text_is_read_as_the_model_reads(tmp_path):
    def read(codec, text, **how):
        (tmp_path / "test.txt").write_text(text)
        return load_for(codec, [tmp_path / "test.txt"], AUTO, **how)

    by_lines, by_prose = load("a b", "lines").codec, load("a b", "prose").codec
    for text in ("Some word. Other word.", "a\nb\nc\nd\nA. Then b. Go"):
        for codec in (by_lines, by_prose):
            expected, _ = codec.encode_lines(text.split("\n"))
            assert read(codec, text).encode_for(codec).ids.tolist() == expected.ids.tolist()
    assert written(read(by_lines, WRAPPED)) == STORY * 3
    spaced = load("do n't go .", pretokenized=True).codec
    assert tokens(read(spaced, "Don't go.")) == ["Don't go."]
    assert tokens(read(spaced, "Don't go.", raw=True)) == ["do n't go ."]


def test_the_vocabulary_is_commonest_first_and_can_be_restricted():
    corpus = load("c b a\na b\na")
    assert corpus.codec.vocabulary.words == [*MARKERS, "a", "b", "c"]
    for limits, words, first in [
        ({"min_count": 2}, ["a", "b"], [0, 4, 3]),
        ({"max_vocab": 1}, ["a"], [0, 0, 3]),
    ]:
        codec, sentences = corpus.restrict(**limits)
        assert (codec.vocabulary.words[3:], sentences.row(0)[1:-1].tolist()) == (words, first)
        assert corpus.encode_for(codec).ids.tolist() == sentences.ids.tolist()
    for limits in ({"min_count": 0}, {"min_count": 4}, {"max_vocab": 0}):
        with pytest.raises(OptionError):
            corpus.restrict(**limits)


def test_held_out_words_stay_out_of_the_vocabulary():
    kept, held = load("a Bob\na Bob Bob\na\nz z z z z a").hold_out(0.25)
    assert (written(kept), written(held)) == (["a Bob", "a Bob Bob", "a"], ["z z z z z a"])
    assert kept.codec.vocabulary.words == [*MARKERS, "a", "bob"]
    for share in (0, 1, float("nan")):
        with pytest.raises(OptionError):
            kept.hold_out(share)
    with pytest.raises(CorpusError, match="one sentence"):
        held.hold_out(0.5)


@pytest.mark.parametrize(
    ("file", "encoding", "split"),
    [
        ("prose/alice_11-0.txt", "utf-8", "prose"),
        ("prose/pride-and-prejudice_1342-0.txt", "utf-8", "prose"),
        ("prose/sherlock-holmes_1661.txt", "utf-8", "prose"),
        ("prose/tinyshakespeare.txt", "utf-8", "lines"),
        ("prose/tour-du-monde_800-8.txt", "windows-1252", "prose"),
        ("chinese/hongloumeng.utf8.txt", "utf-8", "prose"),
        ("chinese/sanguoyanyi.gbk.txt", "gb18030", "prose"),
    ],
)
def test_real_books_load_with_no_flag(data, tmp_path, file, encoding, split):
    lines = (data / file).read_bytes().splitlines(keepends=True)
    (tmp_path / "book").write_bytes(b"".join(lines[:1200] if "chinese" in file else lines))  # for speed
    corpus = load_corpus([tmp_path / "book"], AUTO)
    assert (corpus.encoding, corpus.split) == (encoding, split)
    assert not {"gutenberg", "ebook", "_", "*", "`"} & set(corpus.codec.vocabulary.words)
    text = "\n".join(corpus.codec.write([row]).text for row in rows(corpus)[::20])
    assert not re.search(r"_|  | [,;:?!]|[一-鿿] [一-鿿]", text)
    assert text.count("“") == text.count("”") and text.count("(") == text.count(")")


def test_the_penn_treebank_has_its_published_size(data):
    corpus = load_corpus([data / "ptb/ptb.train.txt"], AUTO, pretokenized=True)
    assert (len(corpus.sentences), corpus.words, len(corpus.codec.vocabulary)) == (42_068, 887_521, 10_001)
