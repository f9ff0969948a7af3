"""A marker means the same in any letter case."""

import pytest

import lmrepl
from lmrepl.corpus.layout import is_tokenized

TEXT = "<s> a b </s>\n<s> a <unk> c </s>\n<s> go. on </s>\n<s>a</s> <unk>,"
LINES = ["the <s> end", "<s> a <unk> c </s>", "<s> </s>", "a </s> b <unk>", "<s> go. on </s>"]
OPTIONS = [
    {"split": "lines"},
    {"split": "prose"},
    {"split": "prose", "keep_case": True},
    {"unit": "char"},
    {"unit": "char", "keep_case": True},
    {"unit": "char", "pretokenized": True},
    {"pretokenized": True},
]


def capitals(text, unknown):
    return text.replace("<s>", "<S>").replace("</s>", "</S>").replace("<unk>", unknown)


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("unknown", ["<UNK>", "<Unk>"])
def test_capitals_change_nothing(options, unknown):
    text = TEXT.rpartition("\n")[0] if options == {"pretokenized": True} else TEXT  # there, <s>a is a word
    small, large = (
        lmrepl.train("ngram", lmrepl.corpus_from_text(each, **options))
        for each in (text, capitals(text, unknown))
    )
    assert large.bundle.codec.vocabulary == small.bundle.codec.vocabulary
    assert sum(each.prob for each in large.next_words("a", top=0)) == pytest.approx(1)
    for input in ("tokens", "raw"):
        for line in LINES:
            expected, typed = small.score(line, input=input), capitals(line, unknown)
            [bulk] = large.score_lines([typed], input=input)
            for score in (large.score(typed, input=input), bulk):
                assert score.log10 == pytest.approx(expected.log10, abs=0, nan_ok=True)
                assert (score.tokens, score.unknown) == (expected.tokens, expected.unknown)
            tables = large.next_words(typed, input=input), small.next_words(line, input=input)
            assert [each.prob for each in tables[0]] == [each.prob for each in tables[1]]


def test_a_stream_with_a_marker_in_capitals(run, saved):
    model = saved("the end")
    large, small = (
        run("score", *model, "--words", stdin=f"the {marker} end\n").out for marker in ("<S>", "<s>")
    )
    assert large == small


def test_other_tags_stay_words():
    corpus = lmrepl.corpus_from_text("<B> <SS> </UNK> S", keep_case=True)
    assert corpus.codec.vocabulary.words[3:] == ["<B>", "<SS>", "</UNK>", "S"]


def test_unknown_words_in_capitals_mark_a_text_as_tokenized():
    assert is_tokenized(["THE <UNK> SAT"] * 30)
