import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lmrepl
from lmrepl.tokens.edges import part_sentences

PROSE = 'I met a dog. It was late.\n\n"Why?" said he. Then it barked! 你好。他来了。\n'
CODE = "def f(x):\n\tif x:  \n\n\n        return '▁\u00a0É'\n"
PIECES = ["dog", "It", "a", ".", "?", "!", '"', " ", " ", " ", "\n", "\n\n", "。", "好", "</s>", "Mr."]
typed_texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


def codec_of(text=PROSE, **options):
    corpus = lmrepl.corpus_from_text(text, **options)
    return corpus.document_codec(corpus.codec)


CODECS = {
    "prose": codec_of(split="prose"),
    "characters": codec_of(split="prose", unit="char"),
    "lines": codec_of("a dog\nIt\n\na\n", keep_lines=True),
    "verbatim": codec_of(keep_lines=True, unit="char"),
    "pretokenized": codec_of(pretokenized=True),
}


def shown(codec, text):
    return " ".join(token.text for token in codec.context(text)).replace("<new paragraph>", "¶")


@pytest.mark.parametrize(
    ("name", "text", "tokens"),
    [
        ("prose", "It was late.", "it was late ."),
        ("prose", "It was late. ", "it was late . </s>"),
        ("prose", "It was\nlate. Then", "it was late . </s> then"),
        ("prose", "It barked!\r\n \r\n", "it barked ! ¶"),
        ("prose", '"Why?" ', "“ why ? ”"),
        ("prose", "I met Mr. ", "i met mr."),
        ("prose", "\n\nIt </s>", "it </s>"),
        ("characters", "A b. ", "a ▁ b . </s>"),
        ("characters", "A ", "a ▁"),
        ("lines", "It. A\ndog\n\n", "it . a </s> dog ¶"),
        ("verbatim", " A\t\n\n", "▁ a <tab> </s> </s>"),
        ("pretokenized", "a . b </s> c", "a . b </s> c"),
    ],
)
def test_the_context_is_the_whole_text_with_the_ends_that_it_has(name, text, tokens):
    assert shown(CODECS[name], text) == tokens


def test_typed_text_is_cut_at_stops_where_the_corpus_has_a_sentence_a_line():
    assert shown(codec_of("A dog ran.\nIt sat.\n", split="lines"), "It ran. A") == "it ran . </s> a"
    assert (
        shown(codec_of("A dog ran. It sat.\nIt ran. A dog sat.\n", split="lines"), "It ran. A")
        == "it ran . a"
    )


@pytest.mark.parametrize("name", CODECS)
@settings(max_examples=40)
@given(st.lists(typed_texts, max_size=3))
def test_bulk_encoding_agrees_with_alignment_and_context(name, lines):
    codec = CODECS[name]
    rows, firsts = codec.encode_lines(lines)
    for number, line in enumerate(lines):
        own = rows.take(np.arange(firsts[number], firsts[number + 1]))
        sentences = codec.align(line)
        assert len(own) == min(len(sentences), 1)
        parted = part_sentences(own, codec.breaks).ids.tolist()
        assert parted == [id for sentence in sentences for id in (1, *(token.id for token in sentence), 2)]
        assert codec.count_words(own).sum() == sum(map(len, sentences))
        body = own.ids[1:-1].tolist()
        assert [token.id for token in codec.context(line)][: len(body)] == body


@pytest.mark.parametrize("name", ["prose", "characters", "verbatim"])
@settings(max_examples=40)
@given(st.sampled_from(["It is. Why? because. a b. c? d. ", "it is. why? because. a b. c? d. "]), typed_texts)
def test_what_is_remembered_between_key_presses_changes_no_context(name, opening, more):
    codec, text = CODECS[name], opening + more
    for length in [*range(len(opening), len(text) + 1, 2), len(opening) - 9]:
        fresh = pickle.loads(pickle.dumps(codec))
        assert codec.context(text[:length]) == fresh.context(text[:length])


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("I met a dog. It was late.\n\nThen it barked!", {"split": "prose"}),
        ("Ann: come here. Now\nBob: no\n\nAnn: why", {"keep_lines": True}),
    ],
)
def test_a_document_is_written_back_as_it_was(text, options):
    codec = codec_of(text, keep_case=True, **options)
    ids = codec.encode_lines([text])[0].ids[1:-1].tolist()
    written = codec.write([ids])
    assert written.text == text
    spelt = ["" if id in codec.breaks else codec.spell(id) for id in ids]
    assert [text[start:end] for start, end in written.spans] == spelt


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_each_character_of_a_file_is_one_prediction(tmp_path, line_end):
    (tmp_path / "f.py").write_bytes(CODE.replace("\n", line_end).encode())
    corpus = lmrepl.load_corpus(tmp_path / "f.py", unit="char", keep_case=True, keep_lines=True)
    model = lmrepl.train("ngram", corpus)
    assert model.evaluate(tmp_path / "f.py").tokens == len(CODE)
    assert model.codec.write([model.texts.sequences.ids[1:].tolist()]).text == CODE


def test_the_words_keep_their_ids():
    words = lmrepl.corpus_from_text(PROSE, split="prose").codec.vocabulary
    assert CODECS["prose"].vocabulary.words == [*words.words, "<new paragraph>"]
    assert CODECS["prose"].sentence_codec.vocabulary == words
