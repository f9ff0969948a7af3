"""What holds for every format in the registry. A new one needs only its entry in SAMPLES."""

import io
import random
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import lmrepl
from lmrepl.errors import CorpusError, OptionError
from lmrepl.reading.formats import registry
from tests.reading.samples import SAMPLES, SENTENCES, file, read, skip_if_unreadable, texts, zipped

APART = ("pandoc", "pdf")  # these readers start a process, which is too slow to do hundreds of times


@pytest.fixture(autouse=True)
def _readable(request):
    if format := getattr(request.node, "callspec", None) and request.node.callspec.params.get("format"):
        skip_if_unreadable(format.name)


def formats(keep=lambda format: True):
    return pytest.mark.parametrize(
        "format", list(filter(keep, registry.FORMATS)), ids=lambda format: format.name
    )


@formats()
def test_sample_gives_its_sentences_alone(format):
    sample = file(*SAMPLES[format.name])
    assert registry.recognise(sample) is format is registry.named(format.name.upper())
    assert texts(format.read(sample)) == SENTENCES


@formats(lambda format: format.matches)
def test_content_is_enough_to_recognise_it(format):
    assert registry.recognise(file("standard input", SAMPLES[format.name][1])) is format


@formats(lambda format: not format.binary and format.module not in APART)
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r"), ("utf-8", "\n")]
)
def test_encoding_line_ends_and_blank_lines_around_change_nothing(format, encoding, line_end):
    name, text = SAMPLES[format.name]
    assert texts(read(name, f"\n{text}\n\n".replace("\n", line_end).encode(encoding))) == SENTENCES


@formats(lambda format: not format.binary)
def test_named_encoding_is_used_and_shown(format):
    name, text = SAMPLES[format.name]
    document = read(name, text.encode("utf-16-be"), encoding="utf-16-be")
    assert (texts(document), document.encoding) == (SENTENCES, "utf-16-be")


@formats()
def test_sample_loads_as_its_sentences_do(format):
    name, content = SAMPLES[format.name]
    Path(name).write_bytes(file(name, content).data)
    corpus, plain = lmrepl.load_corpus(name), lmrepl.corpus_from_text("\n".join(SENTENCES))
    assert corpus.codec.vocabulary == plain.codec.vocabulary
    assert corpus.sentences.ids.tolist() == plain.sentences.ids.tolist()
    assert (f"taken for {format.title}" in corpus.notes) == (format.name not in ("text", "records"))


def assert_result_or_one_line(format, sample):
    try:
        registry.recognise(sample)
        document = format.read(sample)
    except CorpusError as error:
        assert sample.label in str(error) and "\n" not in str(error)
    else:
        if format is not registry.RECORDS:
            assert all(passage.text == passage.text.strip() != "" for passage in document.passages)
        assert all(count > 0 for count in document.left_out.values())
        "".join(texts(document)).encode()  # half an emoji would raise


@formats(lambda format: format.module not in APART)
def test_any_other_file_gives_a_result_or_one_line(format):
    for name, content in [
        *SAMPLES.values(),
        ("empty", b""),
        ("deep", "[" * 5000),
        ("noise", bytes(range(256))),
    ]:
        assert_result_or_one_line(format, file(name, content))


SPLICES = [
    *(b"\n", b"\n\n", b"\t", b" ", b": ", b"-", b"...", b"<", b">", b"[", b"]", b"{", b"}", b"(", b'"', b","),
    *(b"null", b"0", b"99999", b"\\ud83d", b"&#0;", b"<v >", b"</p>", b" --> ", b"\0", "\u200e".encode()),
]


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        start, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        splice = rng.choice([b"", rng.choice(SPLICES), rng.randbytes(1), data[other : other + 30]])
        data[start : start + rng.choice([0, 1, 1, 8, 40])] = splice
    return bytes(data)


@formats()
def test_fuzzed_sample_gives_a_result_or_one_line(format, rounds=100):
    name, content = SAMPLES[format.name]
    data, rng = file(name, content).data, random.Random(format.name)
    parts = {}
    if data.startswith(b"PK"):
        package = zipfile.ZipFile(io.BytesIO(data))
        parts = {part: package.read(part) for part in package.namelist() if "theme" not in part}
    for _ in range(2 if format.module in APART else rounds // 4 if format.name == "xlsx" else rounds):
        if parts and rng.random() < 0.7:  # damage inside a part, which the checksums would otherwise catch
            part = rng.choice(list(parts))
            damaged = zipped(parts | {part: mutated(parts[part], rng)})
        else:
            damaged = mutated(data, rng)
        assert_result_or_one_line(format, file(name, damaged, encoding="utf-8"))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "5/6/23, 7:00 - Walked to the harbour\n6/6/23, 8:00 - Rain all day\n",
        "2023-06-05 07:00:11 - INFO: started\n2023-06-05 07:00:12 - INFO: stopped\n",
        "1\tA fine film.\n0\tA dull film.\n1\tA grand film.\n0\tA long film.\n",
        "id\ttext\n1\tA fine film.\n2\tA dull film.\n3\tA grand film.\n",
        "1. The Ferry\n\nIt left at dawn.\nNobody waved.\n\n2. The Gulls\n\nThey followed.\n",
        "<s> the ferry left </s>\n",
        "PK and I took the ferry --> it was late.\n",
    ],
)
def test_lookalikes_are_plain_text(text):
    assert registry.recognise(file("a.txt", text)) is registry.TEXT


def test_a_named_field_asks_for_records():
    assert registry.recognise(file(*SAMPLES["discord"], field="Author")) is registry.RECORDS


def test_unknown_name_lists_the_formats():
    with pytest.raises(OptionError, match=r"text, whatsapp, .*not 'mobi'"):
        registry.named("mobi")


def test_recognising_a_novel_imports_no_reader():
    program = (
        "import sys\n"
        "from lmrepl.reading import archives\n"
        "novel = archives.File('novel', '.txt', b'The ferry left at dawn.\\n' * 500)\n"
        "assert not archives.is_archive(novel) and archives.registry.recognise(novel).name == 'text'\n"
        "print(*sys.modules)"
    )
    root = Path(lmrepl.__file__).parents[1]
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=root, capture_output=True, text=True, check=True
    )
    readers = {f"lmrepl.reading.formats.{format.module}" for format in registry.FORMATS}
    libraries = {"lxml", "pypdfium2", "openpyxl", "conllu", "markdown_it", "tarfile", "pysubs2", "psutil"}
    assert not (readers | libraries) & set(done.stdout.split())
