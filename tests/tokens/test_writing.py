import pytest

from lmrepl.corpus.loading import corpus_from_text
from lmrepl.reading.options import ReadOptions

BOOK = """\
Then I met Darcy (a friend), and he said, “Come in.”
“Why?” said the lady; the lady paid $5, or 10%.
The lady saw Lady Lucas and a well-known iPhone—yes…
Suddenly [he] left!
"""


def codec_of(text, **options):
    return corpus_from_text(text, "t", ReadOptions(split="lines"), **options).codec


def write(codec, tokens, prefix="", **how):
    sentences = [list(map(codec.vocabulary.id_of, sentence.split())) for sentence in tokens.split("|")]
    return codec.write(sentences, prefix, **how)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (BOOK, {}),
        (BOOK, {"keep_case": True}),
        ('He said, "Don\'t--not yet..."\n"Go," she said, "and see."', {}),
        ("all lower case, as i like it.", {}),
        ("他说：“小猫喝水。”\n我有3个iPhone，你呢？", {}),
        ("do n't , Stop .", {"pretokenized": True}),
        ("Emma\nMary ann", {"unit": "char"}),
        ("[/x] [sic] :smile: <b> &", {}),
    ],
)
def test_a_corpus_is_written_back_as_it_was(text, options):
    codec = codec_of(text, **options)
    for line in text.splitlines():
        assert codec.write([[token.id for token in codec.align(line)[0]]]).text == line


def test_usual_spellings_are_those_of_mid_sentence():
    codec = codec_of(BOOK)
    words = ["i", "darcy", "the", "suddenly", "lady", "iphone"]
    spelled = [codec.spell(codec.vocabulary.id_of(word)) for word in words]
    assert spelled == ["I", "Darcy", "the", "suddenly", "lady", "iPhone"]


@pytest.mark.parametrize(
    ("prefix", "tokens", "text"),
    [
        ("", "he left ) , ” said darcy .", "He left, said Darcy."),
        ("", "“ come in ( he said", "“Come in (he said)”"),
        ("", "( a [ friend ) left", "(A [friend]) left"),
        ("", "“ come in . | he left . ” | why ?", "“Come in. He left.” Why?"),
        ("", "“ come in . | “ why ?", "“Come in.” “Why?”"),
        ("", "yes , , he left , .", "Yes, he left."),
        ("yes,", ", he", "yes, he"),
        ("", "iphone", "iPhone"),
        ("tHe  LADY", "left .", "tHe  LADY left."),
        ("the lady ", "left", "the lady left"),
        ("He left.", "the lady", "He left. The lady"),
        ('he said "come', "in . ”", 'he said "come in."'),
        ('he said "', "come", 'he said "come"'),
    ],
)
def test_marks_are_paired_and_the_prefix_is_kept(prefix, tokens, text):
    assert write(codec_of(BOOK), tokens, prefix).text == text


def test_a_suggestion_leaves_its_quote_open():
    assert write(codec_of(BOOK), "“ come", close=False).text == "“Come"


def test_spans_give_each_token_and_a_dropped_one_is_empty():
    text, spans = write(codec_of(BOOK), "met ) darcy . | he", "I")
    assert [text[start:end] for start, end in spans] == ["met", "", "Darcy", ".", "He"]


def test_characters_continue_a_word_and_double_no_space():
    codec = codec_of("Emma lee", unit="char")
    assert write(codec, "m a ▁ l | e", "eM").text == "eMma l E"
    assert write(codec, "▁ l", "Em ").text == "Em l"
