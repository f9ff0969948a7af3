import math
import pickle
import re
import unicodedata
from collections import Counter
from functools import cache
from itertools import chain, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lmrepl
from lmrepl.errors import LmreplError, OptionError
from lmrepl.ids import UNKNOWN
from lmrepl.models.kinds import TRAINABLE
from lmrepl.tokens.bpe import BYTES, learn_pieces
from lmrepl.tokens.options import RuleSet
from lmrepl.views.terminal.score import _is_end
from tests.conftest import RECIPES

TEXT = (
    'The lower tower was low. "The newer tower is lower," said Zoë. Zoë saw the newest café.\n\n'
    "The widest tower was newer (and lower). It was the lowest café. 小猫看小狗。小狗看小猫。\n"
)
FRAGMENTS = ["low", "er", "The", "Zoë", "小猫", "<unk>", "<0x41>", "<0xFF>", "don't", "a" * 90]
FRAGMENTS += "  .,\"'<>_*。▁\t\0\x1b\xa0\u0301\u200b\u200d\ud800🙂"
LINES = st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join) | st.text(max_size=20)
quick = settings(derandomize=True, database=None, deadline=None, max_examples=100)


def corpus_of(text=TEXT, **options):
    return lmrepl.corpus_from_text(text, unit="bpe", **{"split": "prose"} | options)


@cache
def model():
    return lmrepl.train("ngram", corpus_of())


def merges_of(counts, size):
    return [
        piece
        for piece in learn_pieces(list(counts), counts.values(), size, 1).words[3:]
        if piece not in BYTES
    ]


def test_the_commonest_pair_is_merged_first_and_a_lone_one_never():
    # a+b occurs 8 times; then ab+c 5 times, and ab+d twice; x+y only once.
    counts = {"abc": 5, "abd": 2, "ab": 1, "xy": 1}
    assert merges_of(counts, 1000) == ["ab", "abc", "abd"]
    assert merges_of(counts, 258) == ["ab", "abc"]
    assert merges_of(counts, 256) == []


@quick
@given(word=st.text("lowernstThZëd", min_size=1, max_size=12))
def test_the_pair_that_makes_the_lowest_id_is_merged_first(word):
    codec = model().codec
    ids, pieces = codec.vocabulary.index, list(f"▁{word}")
    while joins := [(ids[a + b], at) for at, (a, b) in enumerate(pairwise(pieces)) if a + b in ids]:
        _, at = min(joins)
        pieces[at : at + 2] = ["".join(pieces[at : at + 2])]
    assert model().tokenize(word) == [pieces]


@quick
@given(line=LINES)
def test_any_text_has_no_unknown_piece_and_is_written_back(line):
    codec = model().codec
    tokens = list(chain(*codec.align(line, whole=True)))
    ids = [token.id for token in tokens]
    assert UNKNOWN not in ids
    assert codec.encode_lines([line], whole=True)[0].ids[1:-1].tolist() == ids
    assert "".join(line[token.start : token.end] for token in tokens) == "".join(line.split())
    visible = "".join(
        each for each in " ".join(line.split()) if unicodedata.category(each) not in ("Cc", "Cs")
    )
    assert codec.write([ids]).text.split() == visible.split()


@quick
@given(line=LINES.map(lambda line: " ".join(f"The {line} end".split())))
def test_a_corpus_is_cut_as_a_query_is(line):
    codec = model().codec
    from_corpus = corpus_of(line, split="lines", pretokenized=True).under_rules(RuleSet()).encode_for(codec)
    assert from_corpus.ids.tolist() == codec.encode_lines([line], whole=True)[0].ids.tolist()


def test_an_unseen_character_is_spelt_in_bytes_and_case_is_kept():
    assert model().tokenize("The ñ <s>") == [["▁The", "▁", "<0xC3>", "<0xB1>"]]


@pytest.mark.parametrize("size", [256, 270, 290])
def test_max_vocab_counts_every_piece(size):
    assert len(lmrepl.train("ngram", corpus_of(), max_vocab=size).codec.vocabulary) == size + 3


def test_too_few_pieces_are_refused():
    with pytest.raises(OptionError, match="256 or more"):
        lmrepl.train("ngram", corpus_of(), max_vocab=255)


@pytest.mark.parametrize("context", ["sentence", "document"])
@pytest.mark.parametrize("kind", TRAINABLE)
def test_every_kind_scores_any_text_and_opens_again(kind, context, tmp_path):
    options = next(
        options for each, options in RECIPES.values() if each == kind and "mle" not in options.values()
    )
    trained = lmrepl.train(kind, corpus_of(), context=context, keep_text=True, **options)
    score = trained.score("Ωmega 🙂 zyzzyva.")
    assert score.unknown == 0 and math.isfinite(score.log10)
    for again in (
        lmrepl.load_model(trained.save(tmp_path / "m.safetensors")),
        pickle.loads(pickle.dumps(trained)),
    ):
        assert again.score("Ωmega 🙂 zyzzyva.").log10 == score.log10
        assert again.trained_on(corpus_of())


def test_bits_per_byte_is_the_score_over_the_bytes(tmp_path):
    line = "The Ωmega tower was _low_."
    (tmp_path / "test.txt").write_text(line + "\n", encoding="utf-8")
    result = model().evaluate(tmp_path / "test.txt", accuracy=True)
    assert result.bits_per_byte == pytest.approx(-model().score(line).log10 * math.log2(10) / 28)
    assert not result.incomparable and result.keystrokes_saved is None


def test_resuming_keeps_the_pieces_and_knows_every_new_word():
    first = lmrepl.train("rnn", corpus_of(), embedding=4, hidden=4, epochs=1)
    second = lmrepl.train("rnn", corpus_of("Quite other words. Ωmega too."), resume=first, epochs=1)
    assert second.codec.vocabulary == first.codec.vocabulary
    assert Counter(second.texts.sequences.ids.tolist())[UNKNOWN] == 0


def test_only_models_with_the_same_pieces_are_mixed():
    other = corpus_of("A dog saw a dog. A dog ran.")
    with pytest.raises(LmreplError, match="different pieces"):
        lmrepl.mix([model(), lmrepl.train("ngram", other)])
    same = lmrepl.train("ngram", other, vocabulary=model())
    parts = [each.score("Ω", words=True).words[0].log10 for each in (model(), same)]
    mixed = lmrepl.mix([model(), same]).score("Ω", words=True).words[0].log10
    assert 10**mixed == pytest.approx(sum(10**part for part in parts) / 2)
    cached = lmrepl.mix([model()], cache=True)
    assert cached.score("Zyx. Zyx. Zyx.").log10 > model().score("Zyx. Zyx. Zyx.").log10


def test_kept_lines_are_written_back():
    verse = "The low tower,\nThe lower tower.\n\nThe newer tower.\n\n"
    codec = lmrepl.train("ngram", corpus_of(verse, split="auto", keep_lines=True)).codec
    assert codec.write([[token.id for token in codec.context(verse)]]).text == verse


@pytest.mark.parametrize(
    ("typed", "line"), [("The newer tow", "The newer tower"), ("The lower ", "The lower tower")]
)
def test_a_half_typed_word_is_finished(typed, line):
    assert model().complete(typed, top=1, max_words=1)[0].text == line


def test_a_required_word_is_not_written_as_part_of_a_longer_one():
    trained = lmrepl.train("ngram", lmrepl.load_corpus("everyday", unit="bpe"), max_vocab=500)
    for text in trained.writings(n=6, seed=0, contains="walk"):
        assert re.search(r"\bwalk\b", text.text)


def test_the_commands(run, tmp_path):
    (tmp_path / "book.txt").write_text(TEXT, encoding="utf-8")
    run("train", "ngram", tmp_path / "book.txt", "--unit", "bpe", "-o", "pieces")
    assert run("tokenize", "-m", "pieces", "The lowest ñ").out == "▁The ▁lo west ▁ <0xC3> <0xB1>\n"
    assert "name a corpus" in run("tokenize", "--unit", "bpe", "The lowest", ok=False).err


def test_a_piece_of_no_width_is_not_shown_as_an_end():
    assert [_is_end(word) for word in model().score("ñ").words] == [False, False, False, True]
