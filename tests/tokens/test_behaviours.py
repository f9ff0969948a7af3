"""What a task may ask of any codec, for every unit and context."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

import lmrepl
from lmrepl.tokens.marks import is_finished, words_of
from lmrepl.tokens.options import RuleSet
from lmrepl.tokens.quotes import open_marks
from lmrepl.tokens.subword_codec import SubwordCodec
from lmrepl.tokens.subwords import Subwords

TEXT = 'Then I saw the cat. "It is a caterpillar," I said.\n\nSo the cat sat, and I left the café.'
CODE = "def f(x):\n    if x:\n        return 1\n\n\treturn 2\n" * 3


def codec_of(text=TEXT, context="sentence", **options):
    return lmrepl.train("ngram", lmrepl.corpus_from_text(text, **options), context=context).codec


def ids_of(tokens):
    return [token.id for token in tokens]


@pytest.fixture
def sentencepiece():
    pieces = ["<s>", "</s>", "▁", "\n", *"Nobdyra", "▁N", "▁No", "▁r", "▁ra"]
    merges = [("▁", "N"), ("▁N", "o"), ("▁", "r"), ("▁r", "a")]
    tokenizer = Tokenizer(models.BPE({piece: id for id, piece in enumerate(pieces)}, merges))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
    tokenizer.decoder = decoders.Metaspace(prepend_scheme="first")
    tokenizer.add_special_tokens(["<s>", "</s>"])
    return SubwordCodec(Subwords(tokenizer), 0, [1])


@pytest.mark.parametrize("context", ["sentence", "document"])
@pytest.mark.parametrize("unit", ["word", "char", "bpe"])
def test_tokens_spell_their_words(unit, context):
    codec = codec_of(unit=unit, context=context, split="prose")
    traits = codec.traits
    ids = ids_of(codec.align("So the cat sat, and I left the café.")[0])
    spelt = b"".join(traits.utf8[id] for id in ids).decode()
    assert words_of(spelt) == ["so", "the", "cat", "sat", "and", "i", "left", "the", "café"]
    glued = traits.ends_in_word[ids[:-1]] & traits.continues_word[ids[1:]]
    assert np.count_nonzero(traits.lexical[ids] | traits.ends_in_word[ids]) - np.count_nonzero(glued) == 9
    assert b"".join(traits.utf8[id] for id in codec.spellings_of("cat")[0]).strip() == b"cat"
    assert not any(traits.utf8[id] for id in codec.special_ids)
    assert codec.closers('He left."\n\nShe said, "Go (now') == ')"'


@pytest.mark.parametrize(
    ("text", "closers"),
    [
        ("It's the girls' room", ""),
        ("'Tis 'odd", "'"),
        ("“He said ‘don’t", "’”"),
        ('"Go," she said', ""),
        ("他说：“走", "”"),
        ("a) b", ""),
    ],
)
def test_open_marks(text, closers):
    assert open_marks(text) == closers


def test_a_stop_of_any_script_finishes_a_text():
    assert all(map(is_finished, ["Go.", "走。”", "Well… ", "“Why?”", "(so!)", "ठीक।"]))
    assert not any(map(is_finished, ["", "Go", "Go,", "”"]))


def test_a_model_of_characters_writes_the_corpus_s_lone_capitals():
    codec = codec_of(unit="char", split="prose")
    ids = ids_of(codec.align("so i sat in it, as i")[0])
    assert codec.write([ids]).text == "So I sat in it, as I"
    assert codec.write([ids], close=False).text == "So I sat in it, as i"
    italian = codec_of("Vedo i gatti. Amo i cani.", unit="char", split="prose")
    assert italian.write([ids_of(italian.align("amo i gatti")[0])]).text == "Amo i gatti"


@given(
    st.lists(
        st.tuples(st.text(" \t", max_size=9), st.sampled_from(["if x:", "é", "return 1"])),
        min_size=1,
        max_size=4,
    )
)
def test_pieces_keep_indentation(code_codec, lines):
    text = "\n".join(indentation + line for indentation, line in lines)
    ids = ids_of(code_codec.context(text))
    assert code_codec.write([ids]).text == text
    assert code_codec.encode_lines([text])[0].ids[1:-1].tolist() == ids


@pytest.fixture(scope="module")
def code_codec():
    return codec_of(CODE, "document", unit="bpe", keep_lines=True)


def test_indentation_is_learnt_from_a_corpus_but_not_by_a_released_model():
    corpus = lmrepl.corpus_from_text(CODE, unit="bpe", keep_lines=True)
    for rules, second_line in ((RuleSet(), "    if x:"), (RuleSet(version=2), "if x:")):
        model = lmrepl.train("ngram", corpus.under_rules(rules), order=6)
        assert model.sample("def f(x):\n", temperature=0).text.splitlines()[1] == second_line


def test_sentencepiece_marks_a_first_word_that_has_no_space(sentencepiece):
    codec = sentencepiece
    ids = ids_of(codec.context("Nobody ra"))
    assert codec.write([ids, ids]).text == "Nobody ra\nNobody ra"
    assert codec.write([ids[-1:]], "No").text == "No ra"
    assert codec.traits.opens_line[ids[0]] and not codec.traits.opens_line[ids[1]]
    assert ids[0] in codec.half_typed("N").ids
    assert codec.spellings_of("No") == [ids[:1]]
    assert codec.end_for("\n\n") == [3, 3]
