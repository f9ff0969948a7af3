"""score --group gives each record what --align spaces gives its words in the joined text."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmrepl import CorpusError, LimitError
from lmrepl.reading import groups, stream

TEXT = "the cat sat on the mat . / the dog sat . / a dog saw the cat ."
ROWS = [("1", "The"), ("1", "cat sat"), ("1", ""), ("1", "here."), ("1", "A"), ("2", "dog"), ("1", "the")]
GROUP = "--field", "word", "--group", "item"


def table(delimiter, rows=ROWS):
    return "".join(delimiter.join(row) + "\n" for row in [("Item", "word"), *rows])


def expected_bits(model):
    the, cat, sat, here, a = (word.bits for word in model.score("The cat sat here. A", align="spaces").words)
    dog, again = (model.score(word, align="spaces").words[0].bits for word in ("dog", "the"))
    return pytest.approx([the, cat + sat, 0, here, a, dog, again], abs=1e-5)


@pytest.mark.parametrize("batch_bytes", [7, 1 << 20])
def test_each_record_comes_back_once_with_its_bits(run, saved, ngram, monkeypatch, batch_bytes):
    monkeypatch.setattr(stream, "_BATCH_BYTES", batch_bytes)
    command, bits = ("score", *saved(TEXT), *GROUP), expected_bits(ngram(TEXT))

    header, *rows = run(*command, "--header", stdin=table("\t")).rows
    assert header == ["Item", "word", "log10", "bits", "unknown"]
    assert [tuple(row[:2]) for row in rows] == ROWS
    assert [float(row[3]) for row in rows] == bits
    assert [row[4] for row in rows] == list("0001000")

    rows = list(csv.DictReader(io.StringIO(run(*command, "--format", "csv", stdin=table(",")).out)))
    assert [(row["Item"], row["word"]) for row in rows] == ROWS
    assert [float(row["bits"]) for row in rows] == bits

    lines = "".join(json.dumps({"item": int(item), "word": word or None}) + "\n" for item, word in ROWS)
    objects = run(*command, "--format", "jsonl", stdin=lines).objects
    assert [each["lmrepl"]["bits"] for each in objects] == bits
    assert [each["lmrepl"]["line"] for each in objects] == [1, 2, 3, 4, 5, 6, 7]
    assert [row[-1] for row in run(*command, stdin=lines).rows] == [word for _, word in ROWS]


def test_python_takes_a_file_or_dictionaries(ngram, tmp_path):
    model, path = ngram(TEXT), tmp_path / "times.csv"
    path.write_text(table(","))
    records = [{"Item": item, "word": word or float("nan")} for item, word in ROWS]
    assert [each.bits for each in model.score_records(records, "word", "item")] == expected_bits(model)
    scores = list(model.score_records(path, "word", "item", entropy=True))
    assert [each.bits for each in scores] == expected_bits(model)
    assert scores[1].record == {"Item": "1", "word": "cat sat"}
    cat = model.score("The cat", align="spaces", entropy=True).words[1]
    assert (scores[1].entropy, scores[1].rank) == (pytest.approx(cat.entropy), cat.rank)
    assert scores[2].entropy is scores[2].rank is None


@given(st.lists(st.text("the cat\t\n\x1c\xa0\u200b", max_size=9), min_size=1, max_size=6))
def test_any_cells_share_out_the_words_of_the_joined_text(small_model, cells):
    model = small_model("katz")
    words = iter(model.score(" ".join(cell.strip() for cell in cells if cell.strip()), align="spaces").words)
    expected = [sum(next(words).bits for _ in cell.split()) for cell in cells]
    scores = model.score_records([{"text": cell, "item": 1} for cell in cells], "text", "item")
    assert [score.bits for score in scores] == pytest.approx(expected)


def test_a_change_in_any_group_field_begins_a_text(run, saved):
    rows = "who,item,word\nann,1,the\nann,1,cat\nbo,1,the\nbo,1,cat\n"
    result = run("score", *saved(TEXT), *GROUP, "--group", "who", stdin=rows)
    assert [row[3:] for row in result.rows[:2]] == [row[3:] for row in result.rows[2:]]


def test_records_are_read_only_as_far_as_they_are_needed(ngram):
    records = iter({"item": number // 2, "word": "the"} for number in range(100_000))
    next(ngram(TEXT).score_records(records, "word", "item"))
    assert next(records)["item"] < 10_000


def test_single_words_get_one_warning(run, saved):
    command = "score", *saved(TEXT), "--field", "word"
    words = table(",", [("1", "the"), ("1", "cat"), ("1", "sat.")])
    assert run(*command, stdin=words).err.count("add --group") == 1
    assert "single words" not in run(*command, "--group", "item", stdin=words).err
    assert "single words" not in run(*command, stdin=table(",", [("1", "the cat")] * 3)).err
    own_items = table(",", [("1", "the"), ("2", "a"), ("3", "cat")])
    assert "records together" in run(*command, "--group", "item", stdin=own_items).err


def test_an_empty_group_cell_is_refused(run, saved):
    merged = table(",", [("1", "the"), ("", "cat sat"), ("2", "a"), ("", "dog")])
    assert "fill in each row" in run("score", *saved(TEXT), *GROUP, stdin=merged, ok=False).error
    fillers = "item,condition,word\n1,a,the\n1,a,cat\n2,,the\n2,,dog\n"
    assert len(run("score", *saved(TEXT), *GROUP, "--group", "condition", stdin=fillers).rows) == 4


def test_a_table_in_another_order_is_refused(run, saved):
    words = [one + other for one in "thebfox" for other in "quickl"]
    stories = [(str(item), word) for item in (1, 2) for word in words[item:]]
    command = "score", *saved(TEXT), *GROUP
    once = run(*command, stdin=table(",", stories)).rows
    assert run(*command, stdin=table(",", stories * 2)).rows == once * 2  # a second reader
    for key in (lambda row: row[1], lambda row: words.index(row[1]), None):
        result = run(*command, stdin=table(",", sorted(stories, key=key)), ok=False)
        assert ("sort the table" in result.error, result.out) == (True, "")


def test_the_screen_has_a_table_for_each_group_and_model(run, saved):
    models = *saved(TEXT), *saved(TEXT, "other", order=1)
    out = run("score", *models, *GROUP, "--entropy", "--format", "table", stdin=table(",")).out
    assert (out.count("entropy"), out.count("cat sat"), out.count("here.?")) == (6, 2, 2)


def test_refusals(run, saved, ngram, monkeypatch):
    command = "score", *saved(TEXT), "--group", "story"
    assert "--field" in run(*command, "the cat", ok=False).error
    assert "can be 'Item', 'word'" in run(*command, "--field", "word", stdin=table(","), ok=False).error
    assert "leave out" in run(*command, "--field", "word", "--words", stdin=table(","), ok=False).error
    model = ngram(TEXT)
    with pytest.raises(CorpusError, match="no field 'text'"):
        list(model.score_records([{"item": 1}], "text", "item"))
    with pytest.raises(CorpusError, match="dictionary"):
        list(model.score_records(["the"], "text", "item"))
    monkeypatch.setattr(groups, "_MOST_RECORDS", 3)
    with pytest.raises(LimitError, match="changes more often"):
        list(model.score_records([{"item": 1, "text": "the"}] * 4, "text", "item"))
