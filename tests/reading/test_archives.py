import gzip
import random
import tracemalloc
import zipfile
from collections import Counter

import pytest

from lmrepl import limits
from lmrepl.errors import CorpusError, LimitError
from lmrepl.reading import archives
from lmrepl.reading.formats import registry
from tests.reading.samples import SAMPLES, SENTENCES, docx, epub, file, read, tarred, texts, xlsx, zipped


def unpack(data, left_out=None, name="a"):
    archive = file(name, data)
    assert archives.is_archive(archive)
    left_out = Counter() if left_out is None else left_out
    return list(archives.members(archive, left_out))


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("format", ["whatsapp", "numbered", "epub", "docx", "pdf"])
def test_member_is_read_as_the_file_would_be(pack, format, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name, content = SAMPLES[format]
    [member] = unpack(pack({f"inner/{name}": content}))
    assert texts(registry.recognise(member).read(member)) == SENTENCES
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", ["epub", "docx", "xlsx", "text"])
def test_documents_are_not_archives(format):
    assert not archives.is_archive(file("download", SAMPLES[format][1]))


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_order_nesting_and_junk(pack):
    left_out = Counter()
    content = {
        "z\x1b.TXT": "last",
        "__MACOSX/._z.txt": "junk",
        "b/.DS_Store": "junk",
        "photo.JPG": "media",
        "./a.tar.gz": gzip.compress(tarred({"in.zip": zipped({"b.srt.gz": gzip.compress(b"first")})})),
        "broken.zip": "PK\x03\x04",
    }
    found = [(member.label, member.ending, member.text) for member in unpack(pack(content), left_out)]
    assert found == [("a/a.tar.gz/in.zip/b.srt.gz", ".srt", "first"), ("a/z?.TXT", ".txt", "last")]
    assert left_out == {"non-text file": 1, "locked or damaged archive": 1}


@pytest.mark.parametrize(
    "name", ["_chat.txt", "WhatsApp Chat with Ida.txt", "data/tweets-part1.js", "Messages/c12/messages.json"]
)
def test_only_the_messages_of_an_export_are_read(name):
    left_out = Counter()
    members = unpack(zipped({name: "hello", "Plan.pdf": "%PDF-", "data/like.js": "[]"}), left_out)
    assert ([member.text for member in members], left_out) == (["hello"], {"other file": 2})


def with_directory_field(data, offset, value):
    """A zip file of one member, with a field changed in its central directory."""
    start = data.rindex(b"PK\x01\x02") + offset
    return data[:start] + value + data[start + len(value) :]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (with_directory_field(zipped({"a": "text"}), 8, b"\x01"), "locked with a password"),
        (zipped({"a": "text"}, zipfile.ZIP_BZIP2), "method other than Deflate"),
        (zipped({"a": "text"})[:-30], "damaged"),
        (zipped({"a": "text"}, zipfile.ZIP_STORED).replace(b"text", b"next"), "damaged"),
        (tarred({"a": "text" * 500})[:1000], "damaged"),
        (tarred({"a": "text", "second": "text"}).replace(b"second", b"broken"), "damaged"),
    ],
    ids=["locked", "bzip2", "short zip", "checksum", "short tar", "tar header"],
)
def test_refusals(data, cause):
    with pytest.raises(CorpusError, match=cause):
        unpack(data)


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CORPUS_BYTES", 100_000)


@pytest.mark.usefixtures("small_limit")
def test_one_budget_covers_members_and_nesting():
    part = "a" * 40_000
    assert len(unpack(zipped({"1": part, "2.zip": zipped({"3": part}), "film.mp4": part * 9}))) == 2
    for third in ({"4": part}, {"4.zip": zipped({"5": part})}, {"4.gz": gzip.compress(part.encode())}):
        with pytest.raises(LimitError, match="unpacks to over the limit"):
            unpack(zipped({"1": part, "2.zip": zipped({"3": part})} | third))


@pytest.mark.usefixtures("small_limit")
@pytest.mark.parametrize(
    "pack", [lambda text: epub({"a": text}), docx, lambda text: xlsx([[text[:30_000]], [text[30_000:]]])]
)
def test_documents_spend_the_budget_of_their_archive(pack):
    document = pack("a" * 35_000)
    read("alone", document)
    *_, member = unpack(zipped({"1": "a" * 70_000, "2": document}))
    with pytest.raises(LimitError):
        registry.recognise(member).read(member)


def test_refusal_for_memory_comes_before_unpacking(monkeypatch):
    monkeypatch.setattr(limits, "available_memory", lambda: 500_000_000)
    declared = with_directory_field(zipped({"a": "text"}), 24, (900_000_000).to_bytes(4, "little"))
    with pytest.raises(LimitError, match=r"needs about 7\.2 GB of memory"):
        unpack(declared)


def test_understated_size_unpacks_no_more_than_it_states():
    understated = with_directory_field(zipped({"a": bytes(5_000_000)}), 24, (10).to_bytes(4, "little"))
    tracemalloc.start()
    try:
        with pytest.raises(CorpusError, match="damaged"):
            unpack(understated)
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


def test_endless_nesting_is_refused():
    data = b"text"
    for _ in range(archives.MAX_DEPTH + 1):
        data = zipped({"a": data})
    with pytest.raises(LimitError, match="nested"):
        unpack(data)


@pytest.mark.parametrize(("name", "pack"), [("a.zip", zipped), ("a.tar", tarred)])
def test_fuzzed_archive_gives_members_or_one_line(name, pack, rounds=300):
    rng = random.Random(name)
    whole = pack({"é.txt": "text " * 20, "b.zip": zipped({"c": "more"})})
    for _ in range(rounds):
        data = bytearray(whole)
        for _ in range(rng.randint(1, 3)):
            data[rng.randrange(min(len(data), 3000))] = rng.randrange(256)
        try:
            members = list(archives.members(file(name, bytes(data)), Counter()))
        except (CorpusError, LimitError) as error:
            assert name in str(error) and "\n" not in str(error)
        else:
            assert all(member.label.startswith(name) and member.label.isprintable() for member in members)
