import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

from lmrepl.errors import ModelFileError
from lmrepl.tokens.subwords import Subwords
from tests import tiny_pretrained as tiny


@pytest.fixture(scope="module")
def subwords():
    return Subwords(Tokenizer.from_str(tiny.tokenizer_json()), tiny.SIZE)


CHARACTERS = (st.integers(0, 0xFF) | st.integers(0x100, 0xD7FF) | st.integers(0xE000, 0x10FFFF)).map(chr)


@settings(max_examples=60)
@given(st.lists(CHARACTERS | st.sampled_from(["  ", " the", tiny.END, "\r\n", "学🎉"])).map("".join))
def test_any_text_comes_back_whole_and_is_covered_by_spans(subwords, text):
    ids, spans = subwords.align(text)
    assert subwords.decode(ids) == text
    assert b"".join(map(subwords.bytes_of, ids)) == text.encode()
    assert subwords.encode(text).tolist() == ids.tolist()
    lines = subwords.encode_lines(["", text], 7)
    assert (lines.row(0).tolist(), lines.row(1).tolist()) == ([7], [7, *ids])
    assert {at for start, end in spans for at in range(start, end)} == set(range(len(text)))
    for token, (start, end) in zip(ids, spans, strict=True):
        assert subwords.bytes_of(token) in text[start:end].encode()


def test_tokens_are_shown_as_text(subwords):
    ids, spans = subwords.align(f"the café\n学{tiny.END}")
    shown = ["the", " café", "\n", "⟨part:E5⟩", "⟨part:AD⟩", "⟨part:A6⟩", tiny.END]
    assert list(map(subwords.show, ids)) == shown
    assert spans.tolist() == [[0, 3], [3, 8], [8, 9], [9, 10], [9, 10], [9, 10], [10, 23]]
    assert subwords.begins_word[ids].tolist() == [False, True, True, False, False, False, True]
    assert subwords.id_of(tiny.END) == ids[-1] == 0
    assert len({subwords.show(token) for token in range(subwords.size)}) == subwords.size


def test_ids_that_pad_the_vocabulary_have_no_text(subwords):
    assert (subwords.show(299), subwords.decode([299]), subwords.bytes_of(299)) == ("⟨unused:299⟩", "", b"")
    assert not subwords.is_token[299] and not subwords.begins_word[299] and subwords.is_token[:257].all()


def test_a_lone_surrogate_is_read_as_the_replacement_character(subwords):
    assert subwords.decode(subwords.encode("a\udcffb")) == "a\ufffdb"


def test_a_file_cannot_add_pad_or_cut_tokens_and_a_joined_accent_keeps_its_place(subwords):
    tokenizer = Tokenizer.from_str(tiny.tokenizer_json())
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.post_processor = processors.TemplateProcessing(f"{tiny.END} $A", special_tokens=[(tiny.END, 0)])
    tokenizer.enable_truncation(1)
    tokenizer.enable_padding(length=9)
    ids, spans = Subwords(tokenizer).align("the cafe\u0301")
    assert ids.tolist() == subwords.encode("the café").tolist()
    assert spans.tolist() == [[0, 3], [3, 9]]


def test_sentencepiece_spellings():
    vocabulary = {"▁": 0, "a": 1, "▁a": 2, "<0xC3>": 3, "<0xA9>": 4, "<0x0A>": 5}
    tokenizer = Tokenizer(models.BPE(vocabulary, [("▁", "a")], byte_fallback=True))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1)]
    tokenizer.decoder = decoders.Sequence(steps)
    subwords = Subwords(tokenizer)
    ids = subwords.encode("a aé\n")
    assert list(map(subwords.show, ids)) == [" a", " a", "⟨part:C3⟩", "⟨part:A9⟩", "\n"]
    assert subwords.begins_word[ids].tolist() == [True, True, False, False, True]
    assert subwords.decode(ids) == "a aé\n"

    tokenizer.decoder = decoders.WordPiece()
    with pytest.raises(ModelFileError, match="neither byte-level BPE nor SentencePiece"):
        Subwords(tokenizer)
