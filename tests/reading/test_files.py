import bz2
import gzip
import io
import itertools
import lzma
import os
import sys
import tracemalloc

import pytest

from lmrepl import limits
from lmrepl.errors import CorpusError, LimitError
from lmrepl.reading import compression, files
from lmrepl.reading.document import File
from lmrepl.reading.files import open_bytes
from lmrepl.reading.options import ReadOptions
from tests.reading.samples import zstd


def read_text(path, encoding=None):
    file = File(files.label(path), "", files.read_bytes(path), ReadOptions(encoding=encoding))
    return file.text, file.encoding


class CheckedZstd:
    """With a checksum, as the zstd program writes by default. Without one, damage may go unseen."""

    @staticmethod
    def compress(data):
        return zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: 1})


FRENCH = "Le garçon a déjà mangé à côté de la fenêtre, près du château.\nOù est-il allé cet été ?\n"
CHINESE = "今天早上我们一起去学校，路上看见了很多小鸟。\n他们都说这本书很好看。\n"


@pytest.fixture
def file(tmp_path):
    def write(data):
        (tmp_path / "text").write_bytes(data)
        return tmp_path / "text"

    return write


@pytest.mark.parametrize(
    ("text", "saved_as", "named"),
    [
        (FRENCH, "utf-8", "utf-8"),
        (FRENCH, "utf-8-sig", "utf-8"),
        (FRENCH, "utf-16", "utf-16"),
        (FRENCH, "cp1252", "windows-1252"),
        (CHINESE, "gbk", "gb18030"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_common_encodings_need_no_flag(file, text, saved_as, named, line_end):
    assert read_text(file(text.replace("\n", line_end).encode(saved_as))) == (text, named)


def test_a_named_encoding_replaces_bad_bytes_with_a_warning(file, caplog):
    assert read_text(file("дождь".encode("cp1251")), "cp1251") == ("дождь", "windows-1251")
    assert not caplog.text
    assert read_text(file(b"a\xffb"), "utf-8")[0] == "a\ufffdb"
    assert "replaced" in caplog.text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"%PDF-1.4\n1 0 obj\n", "PDF"),
        (b"PK\x03\x04abc", "zip"),
        (bytes(range(256)) * 8, "binary.*--encoding"),
    ],
)
def test_what_is_not_text_is_named(file, data, cause):
    with pytest.raises(CorpusError, match=cause):
        read_text(file(data))


@pytest.mark.parametrize("module", [gzip, bz2, lzma, CheckedZstd])
def test_compression_is_found_by_content(file, monkeypatch, module):
    packed = module.compress(FRENCH.encode())
    assert read_text(file(packed + packed))[0] == FRENCH * 2
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(packed)))
    assert read_text("-")[0] == FRENCH
    for damaged in (packed[:-12], packed[:20] + bytes(20) + packed[40:]):
        with pytest.raises(CorpusError, match="damaged or cut short"), open_bytes(file(damaged)) as stream:
            stream.read()


@pytest.mark.parametrize("module", [gzip, bz2, lzma, CheckedZstd])
@pytest.mark.parametrize("size", [1, 7, 1 << 16])
def test_every_stream_is_read_or_the_file_is_refused(file, monkeypatch, module, size):
    monkeypatch.setattr(files, "_READ_BYTES", size)
    monkeypatch.setattr(compression, "_UNPACKED_BYTES", size)
    first, second, empty = (module.compress(text.encode()) for text in (FRENCH, CHINESE * 9, ""))
    for gap in (b"", bytes(3), bytes(512), empty):
        assert read_text(file(empty + first + gap + second + gap), "utf-8")[0] == FRENCH + CHINESE * 9
    broken = [
        second[:1],
        second[:-1],
        b"?" + second[1:],
        second[:30] + bytes(9) + second[39:],
        b"more text\n",
    ]
    for rest, gap in itertools.product(broken, (b"", bytes(4))):
        with pytest.raises(CorpusError, match="damaged or cut short"):
            read_text(file(first + gap + rest))


@pytest.mark.parametrize("text", ["", "B", "BZh9 is a text"])
def test_text_that_starts_like_an_archive_is_text(file, text):
    assert read_text(file(text.encode()))[0] == text


def test_a_missing_file_and_a_folder_are_one_line(tmp_path):
    for path in (tmp_path / "absent", tmp_path):
        with pytest.raises(CorpusError, match="Cannot read"):
            read_text(path)


def test_the_callers_own_errors_pass_through(file):
    with pytest.raises(BrokenPipeError), open_bytes(file(gzip.compress(b"a"))):
        raise BrokenPipeError


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pipe that does not block")
def test_a_live_pipe_is_not_read_ahead(monkeypatch):
    reading, writing = os.pipe()
    os.set_blocking(reading, False)  # a read too many ends the stream, where it would have hung
    with os.fdopen(reading) as stdin, os.fdopen(writing, "wb", 0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        pipe.write(b"a\n")
        with open_bytes("-") as stream:
            assert stream.read1(1 << 20) == b"a\n"
            pipe.write(b"b\n")
            assert stream.read1(1 << 20) == b"b\n"
        assert not stdin.closed


def test_a_small_archive_of_a_huge_text_is_refused_without_being_held(file, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CORPUS_BYTES", 60 << 20)
    monkeypatch.setattr(limits, "available_memory", lambda: 1 << 40)
    monkeypatch.setattr(files, "_KEPT_UNMEASURED_BYTES", 1 << 20)
    megabyte = gzip.compress(b"a " * (1 << 19))
    assert len(read_text(file(megabyte * 2), "ascii")[0]) == 2 << 20
    tracemalloc.start()
    with pytest.raises(LimitError, match="limit of 1 GiB"):
        read_text(file(megabyte * 100))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 << 20


def test_a_text_that_would_not_fit_in_memory_is_refused(file, monkeypatch):
    monkeypatch.setattr(limits, "available_memory", lambda: 50 << 20)
    with pytest.raises(LimitError, match="memory"):
        read_text(file(gzip.compress(b"a " * (1 << 19)) * 20))
