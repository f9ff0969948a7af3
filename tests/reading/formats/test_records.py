import random
from contextlib import suppress

import pytest

from lmrepl.corpus.streams import open_stream
from lmrepl.errors import CorpusError
from lmrepl.reading.formats.records import read_records
from tests.reading.samples import read


def texts(source, field):
    return [record.texts[0] for record in read_records(source.split("\n"), [field] if field else [])]


@pytest.mark.parametrize("field", ["text", None])
@pytest.mark.parametrize(
    "source",
    [
        'id,text\n1,"owls hunt, often"\n2,mice hide\n',
        "id;text\n1;owls hunt, often\n2;mice hide",
        "id\ttext\r\n1\towls hunt, often\r\n2\tmice hide\r\n",
        '\ufeff"ID","Text"\n\n1,"owls hunt, often"\n,\n2,mice hide,\n',
        'Field notes\n\nid,text\n1,"owls hunt, often"\n2,mice hide',
        'Field notes,\n,\nid,text\n1,"owls hunt, often"\n2,mice hide',
        'Key,Content,\nid,text,day\n1,"owls hunt, often",3 May\n2,mice hide,4 May',
        "sep=;\nid;text\n1;owls hunt, often\n2;mice hide",
        'text\n"owls hunt, often"\nmice hide',
        "text\nowls hunt, often\nmice hide",
        '{"id": "a1", "text": "owls hunt, often"}\n\n{"id": "b2", "Text": "mice hide"}\n',
    ],
)
def test_the_same_text_however_it_is_saved(source, field):
    assert texts(source, field) == ["owls hunt, often", "mice hide"]


def test_a_record_keeps_its_source_and_cells():
    records = read_records(["Notes", "id,text", '1,"say ""hi""', 'twice"', "2"], ["text"])
    assert (records.preamble, records.columns) == (("Notes", "id,text"), ["id", "text"])
    assert list(records) == [
        (['say "hi"\ntwice'], '1,"say ""hi""\ntwice"', ["1", 'say "hi"\ntwice'], 3),
        ([""], "2", ["2", ""], 5),
    ]
    objects = read_records(['{"text":  "a"}', '{"text": null}', '{"id": 1}'], ["text"])
    assert not objects.columns
    assert [record.texts[0] for record in objects] == ["a", "", ""]
    assert texts('{"id": 1}\n{"text": "a"}', "text") == ["", "a"]


def streamed(path, source):
    path.write_bytes(source.encode())
    stream = open_stream(path, ["text"])
    return stream.preamble, [
        pair for batch in stream for pair in zip(batch.texts, batch.sources(), strict=True)
    ]


@pytest.mark.parametrize("batch_bytes", [1, 5, 1 << 20])
@pytest.mark.parametrize(("end", "in_cell"), [("\n", "\n"), ("\r\n", "\r\n"), ("\r", "\r"), ("\r", "\n")])
def test_streamed_records_are_the_same_with_any_line_end(end, in_cell, batch_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr("lmrepl.reading.stream._BATCH_BYTES", batch_bytes)
    rows = [f'1,"owls{in_cell}hunt"{end}', f"2,mice hide{end}"]
    preamble, records = streamed(tmp_path / "a.csv", f"id,text{end}" + "".join(rows))
    assert (preamble, records) == (f"id,text{end}", [("owls\nhunt", rows[0]), ("mice hide", rows[1])])


def test_a_cr_stays_in_its_cell_where_lines_end_in_lf(tmp_path):
    _, records = streamed(tmp_path / "a.csv", "id,text\n1,owls\rhunt\n")
    assert [text for text, _ in records] == ["owls\rhunt"]


def test_in_tsv_a_quote_may_be_part_of_the_text():
    source = 'id\ttext\n1\t"Go," he said\n2\t"a ""b"""\n3\t"two\nlines"\n4\t"Unclosed\n5\tend'
    assert texts(source, "text") == ['"Go," he said', 'a "b"', "two\nlines", '"Unclosed', "end"]


@pytest.mark.parametrize("lines", [["id,text", "1,a"], ['{"text": "a"}']])
def test_nothing_is_read_ahead(lines):
    stream = iter([*lines, "later"])
    assert next(iter(read_records(stream, ["text"]))).texts == ["a"]
    assert list(stream) == ["later"]


@pytest.mark.parametrize(
    ("source", "field", "message"),
    [
        ("title,body\na cat,it sat", None, "--field.*'title', 'body'"),
        ("id,body\n1,it sat", "text", "no field 'text'.*'id', 'body'"),
        ('{"body": "a"}', "text", "no field 'text'.*'body'"),
        ('{"text": ["a"]}', "text", "line 1.*not text"),
        ('{"text": "a"}\n{"text": ', "text", "line 2 is not a JSON object"),
        ('id,text\n1,a\n2,"open\n3,b', "text", "line 3.*quote"),
        ('# notes\n{"text": "a"}', "text", "line 1 is not a JSON object"),
        ("id,text\n1,one, two", "text", "line 2 has 3 cells"),
    ],
)
def test_what_cannot_be_read_names_the_cause(source, field, message):
    with pytest.raises(CorpusError, match=message):
        texts(source, field)


@pytest.mark.parametrize("field", [None, "text", "2", "a.text"])
def test_random_records_give_a_result_or_a_refusal(field, tmp_path):
    rng = random.Random(field or "")
    pieces = ["\n", "\n", "\r\n", ",", ",", "\t", ";", '"', " ", "text", "owls hunt", "2", "\ufeff", "\r"]
    openings = ["", "id,text\n", '[{"a": {"text": "a b"}}, ', '["a", ', '{"text": "a b"}\n', "{\n"]
    for _ in range(150):
        source = rng.choice(openings) + "".join(rng.choices([*pieces, "]", "}", "null"], k=rng.randrange(14)))
        with suppress(CorpusError):
            assert all("\r" not in each.text for each in read("a.csv", source, field=field).passages)
        if field is not None:
            (tmp_path / "a").write_bytes(source.encode())
            with suppress(CorpusError):
                passed = [each for batch in open_stream(tmp_path / "a", [field]) for each in batch.sources()]
                assert source.lstrip("\ufeff \t\r\n").startswith(("[", "{")) or all(
                    each in source for each in passed
                )
