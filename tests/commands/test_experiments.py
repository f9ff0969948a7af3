"""score --given, --regions and several --field, against the words of the text that they stand for."""

import csv
import io
import json
import math
from dataclasses import fields

import pytest

import lmrepl
from lmrepl.api.scoring import ScoreKeywords
from lmrepl.tasks.score import ScoreOptions
from lmrepl.tokens.phrases import gaps_between

TEXT = "The cat sat on the mat. The dog ran, and the cat sat.\n\nA dog saw the cat. It ran off."
ITEMS = 'item,start,verb,rest\n1,The cat,sat,on the mat.\n2,The dog,,", and the zorp."\n'


def prose(context="sentence", **options):
    return lmrepl.train("ngram", lmrepl.corpus_from_text(TEXT, split="prose", **options), context=context)


@pytest.fixture
def model():
    return lmrepl.load_model(prose().save("m"))


@pytest.mark.parametrize(
    "text",
    [
        "It |boiled|.",
        "He |said|, |“|no|” |(|twice|)|!",
        'She |said |"|go|" |and |"|stay|,|" |twice',
        'She |said |"go |home|" |now',
        "the |girls' |room |is|n't |'|big|' |enough",
        "about |.5 |or |5|% |— |’tis |so",
        "她|昨天|买了|面包|。|“|好|”|。",
        "彼|は|パン|を |3 |個",
        "나는 |빵을 |샀다|.",
        "¿|Qué |pasa|?",
    ],
)
def test_parts_are_joined_as_they_would_be_written(text):
    parts = [part.strip() for part in text.split("|")]
    joined = "".join(gap + part for gap, part in zip(gaps_between(parts), parts, strict=True))
    assert joined == text.replace("|", "")


@pytest.mark.parametrize("unit", ["word", "char", "bpe"])
@pytest.mark.parametrize(
    "words", [["The", "dog", "ran", ",", "and", "sat", "."], ["她", "买了", "面包", "。"]]
)
def test_rows_add_up_to_the_text_as_it_is_written(unit, words):
    model = prose(unit=unit)
    text = " ".join(words).replace(" ,", ",").replace(" .", ".") if words[0] == "The" else "".join(words)
    records = [{"item": 1, "word": word} for word in words]
    plain = model.score_records(records, "word", "item", boundary_correction=False)
    assert sum(each.log10 for each in plain) == pytest.approx(model.score(text, end=False).log10)
    corrected = sum(word.log10 for word in model.score(text, align="spaces").words)
    assert sum(each.log10 for each in model.score_records(records, "word", "item")) == pytest.approx(
        corrected
    )


def test_tokens_between_spaces_stay_apart():
    model = lmrepl.train("ngram", lmrepl.corpus_from_text("it is n't . \n面包 。", pretokenized=True))
    records = [{"item": 1, "word": word} for word in ("it", "is", "n't", ".", "面包", "。")]
    assert [each.unknown for each in model.score_records(records, "word", "item")] == [0] * 6


def test_a_row_inside_the_token_before_has_no_figure(model):
    first, inside = model.score_records([{"item": 1, "word": word} for word in ("cat", "'s")], "word", "item")
    assert (first.log10, math.isnan(inside.log10)) == (model.score("cat's", end=False).log10, True)


@pytest.mark.parametrize("context", ["sentence", "document"])
@pytest.mark.parametrize("unit", ["word", "char", "bpe"])
def test_given_is_the_ratio_of_two_beginnings(unit, context):
    model = prose(context, unit=unit)
    for given, line, whole in [
        ("The cat sat on the", "mat", "The cat sat on the mat"),
        ("The dog ", " ran, and", "The dog ran, and"),
        ("The dog ran", ", and", "The dog ran, and"),
        ("A dog saw", "the cat. It ran", "A dog saw the cat. It ran"),
    ]:
        before, both = (model.score(text, end=False) for text in (given, whole))
        score = model.score(line, given=given)
        assert score.log10 == pytest.approx(both.log10 - before.log10, abs=1e-5)
        assert (score.text, score.tokens) == (line, both.tokens - before.tokens)
        assert sum(word.log10 for word in score.words) == pytest.approx(score.log10)
        words = model.score(line, given=given, align="spaces").words
        assert [line[word.start : word.end] for word in words] == line.split()


def test_the_end_of_the_given_sentence_is_not_the_lines(model):
    assert model.score("It ran", given="The cat sat.").log10 == model.score("It ran", end=False).log10


def test_given_serves_every_line_of_a_stream(run, model):
    rows = run("score", "-m", "m", "--given", "The zorp saw the", stdin="cat\n\nzorp\n").rows
    cat = next(each.prob for each in model.next_words("The zorp saw the", 0) if each.word == "cat")
    assert 10 ** float(rows[0][0]) == pytest.approx(cat, rel=1e-4)
    assert [row[2:] for row in rows] == [["1", "0", "cat"], ["0", "0", ""], ["1", "1", "zorp"]]


def test_each_region_gets_its_bits_in_context(run, model):
    one, two = (
        [word.bits for word in model.score(text, end=False).words]
        for text in ("The cat sat on the mat.", "The dog, and the zorp.")
    )
    expected = pytest.approx([sum(one[:2]), one[2], sum(one[3:]), sum(two[:2]), 0, sum(two[2:])], abs=1e-5)
    names, command = (
        ["start_bits", "verb_bits", "rest_bits"],
        ("score", "-m", "m", "--regions", "start,verb,rest"),
    )

    rows = list(csv.DictReader(io.StringIO(run(*command, "--format", "csv", stdin=ITEMS).out)))
    assert list(rows[0]) == ["item", "start", "verb", "rest", *names, "unknown"]
    assert [float(row[name]) for row in rows for name in names] == expected
    assert [row["unknown"] for row in rows] == ["0", "1"]

    records = list(csv.DictReader(io.StringIO(ITEMS)))
    objects = run(*command, "--format", "jsonl", stdin="\n".join(map(json.dumps, records))).objects
    assert [each["lmrepl"][name] for each in objects for name in names] == expected
    scores = list(model.score_regions(records, ["start", "verb", "rest"]))
    assert [region.bits for each in scores for region in each.regions.values()] == expected
    assert scores[1].record is records[1]
    assert f"{one[2]:.1f}" in run(*command, "--format", "table", stdin=ITEMS).out


def test_several_fields_are_each_scored_alone(run, model):
    header, *rows = run(
        "score", "-m", "m", "--field", "verb", "--field", "start", "--header", stdin=ITEMS
    ).rows
    first, second = (dict(zip(header, row, strict=True)) for row in rows)
    assert header[4:9] == ["verb_log10", "verb_perplexity", "verb_tokens", "verb_unknown", "start_log10"]
    assert float(first["verb_log10"]) == pytest.approx(model.score("sat").log10)
    assert float(second["start_log10"]) == pytest.approx(model.score("The dog").log10)
    assert second["verb_log10"] == "nan"


def test_a_blank_or_undecoded_line_keeps_its_row_and_has_no_figure(run, model):
    lines = b"The cat sat.\n\n \t\nThe \xff cat\nThe dog ran.\n"
    objects = run("score", "-m", "m", "--format", "jsonl", stdin=lines).objects
    assert [each["log10"] is None for each in objects] == [False, True, True, True, False]
    assert objects[3]["text"] == "The \ufffd cat"
    assert [row[0] == "nan" for row in run("score", "-m", "m", stdin=lines).rows] == [0, 1, 1, 1, 0]
    assert "nan" not in run("score", "-m", "m", "--format", "table", stdin=lines).out
    assert math.isnan(model.score("").log10)


def test_bytes_that_do_not_decode_spoil_the_rest_of_their_text(run, model):
    table = b"item,word\n1,The\n1,c\xfft\n1,sat\n2,The\n2,dog\n"
    rows = run("score", "-m", "m", "--field", "word", "--group", "item", stdin=table).rows
    assert [row[3] == "nan" for row in rows] == [False, True, True, False, False]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--regions start,verb --field rest", "no --field"),
        ("--regions start,,verb", "A,B,C"),
        ("--regions start,start", "twice"),
        ("--regions start,nowhere", "nowhere"),
        ("--regions start,verb --group item", "only one"),
        ("--regions start,verb --given The", "only one"),
        ("--regions start,verb --words", "leave out"),
        ("--field start --field verb --words", "name one"),
        ("--field start --field verb --group item", "one --field"),
    ],
)
def test_flags_that_disagree_are_refused(run, model, flags, cause):
    assert cause in run("score", "-m", "m", *flags.split(), stdin=ITEMS, ok=False).error


def test_the_typed_keywords_are_the_scorers_options():
    options = {each.name: each.type for each in fields(ScoreOptions)}
    assert set(options) - set(ScoreKeywords.__annotations__) == {"words", "given", "spans"}
