import sys
import unicodedata
from itertools import pairwise, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmrepl.corpus.loading import corpus_from_text
from lmrepl.errors import CorpusError
from lmrepl.ids import END, MARKERS, START, UNKNOWN
from lmrepl.reading.options import ReadOptions
from lmrepl.tokens.bulk.chunk_numbers import ChunkNumbers
from lmrepl.tokens.languages import RULES
from lmrepl.tokens.options import RuleSet, TextOptions
from lmrepl.tokens.stored import unpack_codec
from lmrepl.tokens.text_codec import TextCodec
from lmrepl.tokens.vocabulary import Vocabulary


def codec_of(words="", **options):
    options["rules"] = RuleSet(options.get("rules", "english"))
    return TextCodec(TextOptions(**options), Vocabulary([*MARKERS, *words.split()]))


def shown(codec, line, **how):
    return " | ".join(" ".join(token.text for token in sentence) for sentence in codec.align(line, **how))


@pytest.mark.parametrize(
    ("line", "tokens"),
    [
        ("Mr. Darcy's well-known U.S. trip", "mr. darcy's well-known u.s. trip"),
        ("Pay $1,200.50 (3.14%) at 10:30, or -5.", "pay $ 1,200.50 ( 3.14 % ) at 10:30 , or -5 ."),
        ("See https://a.org/b_c?d=1, or me@a.org.", "see https://a.org/b_c?d=1 , or me@a.org ."),
        ("_very_ **bold** snake_case __init__ 2*3", "very bold snake_case __init__ 2 * 3"),
        ("wait--no—yes... so…", "wait — no — yes … so …"),
        ("'Tis the girls' room", "'tis the girls' room"),
        ("'cats' and 'dogs,' he said", "‘ cats ’ and ‘ dogs , ’ he said"),
        ("„Ja“, sagte er", "“ ja ” , sagte er"),
        ("ok👍🏽👨‍👩‍👧🇫🇷🇩🇪", "ok 👍🏽 👨‍👩‍👧 🇫🇷 🇩🇪"),
        ("नमस्ते दुनिया।", "नमस्ते दुनिया ।"),
        ("\ufeffsoft\xadware \u200b", "software"),
        ("<b> :smile: [sic] & \x1b \ud800", "<b> :smile: [ sic ] & \x1b \ufffd"),
        ("<s> the <unk> sank </s>", "the <unk> sank"),
        ("\x1b[32mgreen\x1b[0m\0", "green"),
        ("a <s> tag", "a tag"),
        ("我喜欢café和音乐,你呢?", "我 喜欢 café 和 音乐 ， 你 呢 ？"),
    ],
)
def test_tokens(line, tokens):
    assert shown(codec_of(), line) == tokens


def test_quotes_and_accents_are_the_same_however_typed():
    codec = codec_of()
    assert shown(codec, "“Don’t say ‘café’.”") == shown(codec, "\"Don't say 'cafe\u0301'.\"")
    assert shown(codec, "“Don’t say ‘café’.”") == "“ don't say ‘ café ’ . ”"


@pytest.mark.parametrize(
    ("line", "sentences"),
    [
        (
            'Mr. Darcy said, "No." Then he left at 3 p.m. on Friday.',
            "mr. darcy said , “ no . ” | then he left at 3 p.m. on friday .",
        ),
        ('"Why?" said he. "Go!"', "“ why ? ” said he . | “ go ! ”"),
        (
            "J. Smith joined the U.S. Army. So did I. Yes",
            "j. smith joined the u.s. army . | so did i . | yes",
        ),
        ("it rains. are you in? i am", "it rains . | are you in ? | i am"),
        ("Alas! said he", "alas ! said he"),
        ("« Oui ! » Il partit.", "« oui ! » | il partit ."),
        ("他说：“好！”我们走了．再见", "他 说 ： “ 好 ！ ” | 我们 走 了 。 | 再见"),
    ],
)
def test_sentences(line, sentences):
    assert shown(codec_of(split="prose"), line) == sentences
    assert shown(codec_of(split="prose"), line, whole=True) == sentences.replace(" |", "")
    assert shown(codec_of(split="lines"), line) == sentences.replace(" |", "")


def test_words_between_marks_are_read_alike_in_bulk_and_aligned():
    leads, marks = ["", '"', '""', "(“", "_", "‘", "\"'"], ["", *",:.!)\"”'_"]
    words = "cat Cats I J Mr etc 42 90s www word Tis s don’t O'Hara well-known a-b".split()  # noqa: SIM905
    lines = [f"So. {''.join(parts)} And" for parts in product(leads, words, marks, marks)]
    corpus = corpus_from_text("\n\n".join(lines), "marks", ReadOptions(split="prose"))
    sentences, _ = corpus.codec.encode_lines(lines)
    aligned = [[token.id for token in sentence] for line in lines for sentence in corpus.codec.align(line)]
    assert [sentences.row(row)[1:-1].tolist() for row in range(len(sentences))] == aligned
    assert UNKNOWN not in sentences.ids


def test_equally_common_words_are_in_the_order_of_the_text():
    corpus = corpus_from_text("one café two Mr. 3.5 three", "ties", ReadOptions())
    assert corpus.codec.vocabulary.words[len(MARKERS) :] == ["one", "café", "two", "mr.", "3.5", "three"]


def test_spans_are_in_the_line_as_typed():
    [tokens] = codec_of("the").align("  The _Cafe\u0301_!")
    assert tokens == [(3, "the", 2, 5, True), (UNKNOWN, "café", 7, 12, False), (UNKNOWN, "!", 13, 14, False)]


def test_characters():
    codec = codec_of(unit="char", split="prose")
    assert shown(codec, " Hi  <unk> e\u0301. Go ") == "h i ▁ <unk> ▁ é . | g o"
    assert [token.text for token in codec.context("Go ")] == ["g", "o", "▁"]
    assert shown(codec_of(unit="char", keep_case=True), "Go") == "G o"


@pytest.mark.parametrize(
    ("words", "line", "tokens"),
    [
        ("i do n't it 's mr. N $", "I don’t, Mr. Zed's: $3.50!", "i do n't mr. Zed 's $ N"),
        ("YES NO", "Yes, no.", "YES NO"),
        (
            "The the don 't well known @-@ \" , .",
            "The “well-known” don't.",
            'The " well @-@ known " don \'t .',
        ),
        ("a,b .", "a,b c,d", "a,b c , d"),
    ],
)
def test_raw_typing_is_bent_to_a_pretokenized_vocabulary(words, line, tokens):
    codec = codec_of(words, pretokenized=True)
    assert shown(codec, line, raw=True) == tokens
    assert shown(codec, line) == line


def test_each_line_owns_its_sentences():
    sentences, owners = codec_of("a b .", split="prose").encode_lines(["a. b", " ", "<s> </s>", "c"])
    assert sentences.ids.tolist() == [START, 3, 5, END, START, 4, END, START, UNKNOWN, END]
    assert owners.tolist() == [0, 2, 2, 2, 3]


def test_white_space_is_what_str_split_says():
    characters = [chr(code) for code in range(sys.maxunicode + 1)]
    suspects = [char for char in characters[:0x3100] if unicodedata.category(char)[0] in "ZC"]
    lines = [f"a{char}a" for char in suspects + list(filter(str.isspace, characters))]
    sentences, _ = codec_of("a", pretokenized=True).encode_lines(lines, whole=True)
    assert (sentences.lengths - 2).tolist() == [len(line.split()) for line in lines]


def test_the_chunk_cache_never_confuses_two_chunks():
    # Enough to share slots, with lengths on both sides of a key's and differences only at the end.
    chunks = [f"{'x' * (number % 19)}{number // 19}{chr(0) * (number % 2)}" for number in range(60_000)]
    index = {chunk: number for number, chunk in enumerate(chunks)}
    find = ChunkNumbers(lambda missed: map(index.__getitem__, missed))
    for _ in range(2):
        numbers, line_starts = find([" ".join(chunks), "", "x0\0\n0"])
        assert numbers.tolist() == [*range(60_000), 1, 0]
        assert line_starts.tolist() == [0, 60_000, 60_000, 60_002]


FRAGMENTS = [
    *"a b The Mr. U.S. etc. don't 's 3.5 <s> </s> <unk> <S> </S> <UNK> 小猫 喝水 İ ß www.".split(),  # noqa: SIM905
    *"3. z. г. Er Он l' Qu’ walkin' 'cause <3 :) <@1> :ok: I ¿ „ ‚ « ‹ › –".split(),  # noqa: SIM905
    *"    .,!?\"'“”‘’`()_*-—…。！．：»▁\n\r\t\0\x1b\x85\xa0\u0301\u200b\u200d\ufeff\ud800☺",
]
LINES = st.lists(
    st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join) | st.text(max_size=12), max_size=4
)
KINDS = [
    {"split": "prose"},
    {"split": "lines", "keep_case": True},
    {"split": "prose", "unit": "char"},
    {"pretokenized": True},
    *({"split": "prose", "rules": rules} for rules in RULES if rules != "english"),
    {"split": "prose", "unit": "char", "rules": "turkish"},
]
quick = settings(derandomize=True, database=None, deadline=None, max_examples=100)


@pytest.mark.parametrize("options", KINDS)
@quick
@given(lines=LINES, raw=st.booleans(), whole=st.booleans())
def test_bulk_and_aligned_agree(options, lines, raw, whole):
    codec = codec_of("a b the The do n't . , “ ” ’ ▁ 小猫 。", **options)
    sentences, owners = codec.encode_lines(lines, raw=raw, whole=whole)
    assert len(owners) == len(lines) + 1 and owners[-1] == len(sentences)
    for line, (first, last) in zip(lines, pairwise(owners), strict=True):
        aligned = codec.align(line, raw=raw, whole=whole)
        bulk = [sentences.row(index).tolist() for index in range(first, last)]
        assert bulk == [[START, *(token.id for token in sentence), END] for sentence in aligned]
        tokens = [token for sentence in aligned for token in sentence]
        edges = [0, *(edge for token in tokens for edge in (token.start, token.end)), len(line)]
        assert edges == sorted(edges)
        assert all(token.text.split() == [token.text] and token.id not in (START, END) for token in tokens)


@pytest.mark.parametrize("options", [{}, {"unit": "char"}, {"pretokenized": True}])
@quick
@given(lines=LINES)
def test_training_reads_a_line_as_a_query_does_and_any_text_can_be_written(options, lines):
    lines = [line.replace("\n", "").replace("\r", "").replace("\ufeff", "") for line in lines]
    try:
        corpus = corpus_from_text("\n".join(lines), "fuzz", ReadOptions(split="lines"), **options)
    except CorpusError:
        assert not any(map(codec_of(**options).align, lines))
        return
    codec = unpack_codec(*corpus.codec.pack())
    assert codec.encode_lines(lines)[0].ids.tolist() == corpus.sentences.ids.tolist()
    rows = [corpus.sentences.row(index)[1:-1] for index in range(len(corpus.sentences))]
    text, spans = codec.write(rows, lines[0])
    edges = [len(lines[0]), *(edge for span in spans for edge in span), len(text)]
    assert text.startswith(lines[0]) and len(spans) == corpus.words and edges == sorted(edges)
