import hashlib
import runpy
import threading
from collections import Counter
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from lmrepl.corpus import catalogue, downloads
from lmrepl.corpus.loading import load_corpus
from lmrepl.errors import CorpusError
from lmrepl.reading.options import ReadOptions

CORPORA = Path(__file__).parents[2] / "corpora"
PARTS = {"train": b"Do n't go .\n" * 9000, "valid": b"go\n", "test": b"n't\n"}


def load(name):
    return load_corpus([name], ReadOptions())


def status(name):
    return next(entry.status for entry in catalogue.entries() if entry.name == name)


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves a stand-in for ptb on the loopback address."""
    (tmp_path / "site").mkdir()
    parts = {}
    for part, data in PARTS.items():
        (tmp_path / "site" / part).write_bytes(data)
        parts[part] = hashlib.sha256(data).hexdigest()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        monkeypatch.setenv("LMREPL_HOME", str(tmp_path / "home"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setitem(
            downloads.REMOTES, "ptb", downloads.REMOTES["ptb"]._replace(path="site/{part}", parts=parts)
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_set_is_fetched_with_progress_and_knows_it_is_pretokenized(server):
    with pytest.raises(catalogue.NotDownloaded, match="corpora get ptb") as refusal:
        load("ptb:valid")
    assert (refusal.value.name, status("ptb")) == ("ptb", "available")
    progress = []
    assert catalogue.fetch("ptb", lambda *step: progress.append(step)).status == "downloaded"
    assert ("ptb.txt", 108_000, 108_000) in progress
    assert all(done <= total for _, done, total in progress)
    assert load("ptb").codec.vocabulary.words[3:] == ["Do", "n't", "go", "."]
    assert (load("ptb:test").name, load("ptb:test").words) == ("ptb:test", 1)


def test_a_damaged_copy_is_fetched_again(server):
    catalogue.fetch("ptb")
    catalogue.locate("ptb:valid")[0][0].write_text("damaged text")
    catalogue.fetch("ptb")
    assert load("ptb:valid").words == 1


def test_each_failure_is_one_line_and_leaves_nothing(server, tmp_path):
    (tmp_path / "site" / "train").write_text("something else")
    with pytest.raises(CorpusError, match="checksum"):
        catalogue.fetch("ptb")
    (tmp_path / "site" / "train").unlink()
    with pytest.raises(CorpusError, match="404"):
        catalogue.fetch("ptb")
    server.shutdown()
    server.server_close()
    with pytest.raises(CorpusError, match="online"):
        catalogue.fetch("ptb")
    assert not list((tmp_path / "home" / "corpora").iterdir())
    with pytest.raises(CorpusError, match="did you mean alice"):
        catalogue.fetch("alise")


def test_the_checksums_are_those_of_the_public_files(data):
    files = [file for folder in ("prose", "ptb", "wikitext-2") for file in (data / folder).iterdir()]
    pinned = {sha256 for remote in downloads.REMOTES.values() for sha256 in remote.parts.values()}
    assert pinned == {hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


@pytest.mark.parametrize(
    ("name", "split", "sentences", "words"),
    [
        ("everyday", "lines", 2000, 20_000),
        ("everyday-zh", "lines", 500, 4000),
        ("students", "lines", 1000, 10_000),
        ("python-docs", "prose", 1500, 30_000),
    ],
)
def test_bundled_corpora_load_by_name(name, split, sentences, words):
    corpus = load(name)
    assert (corpus.name, corpus.split, status(name)) == (name, split, "bundled")
    assert len(corpus.sentences) >= sentences and corpus.words >= words


@pytest.mark.parametrize(("name", "least"), [("everyday", 2000), ("everyday-zh", 500)])
def test_written_corpora_do_not_repeat_themselves(name, least):
    assert len(set((CORPORA / f"{name}.txt").read_text("utf-8").splitlines())) >= least


def test_students_is_what_its_script_makes():
    lines = runpy.run_path(str(CORPORA / "make_students.py"))["sentences"]()
    assert lines == (CORPORA / "students.txt").read_text("utf-8").splitlines()

    opened = [
        line.rstrip(".").replace(",", " ,").split() for line in lines if "students opened their" in line
    ]
    things = Counter(words[-1] for words in opened)
    assert (len(opened), things["books"], things["exams"]) == (1000, 400, 100) and len(things) > 4
    assert all(("proctor" in words[:-5]) == (words[-1] == "exams") for words in opened)
    # Whatever stands between the lead-in and the object, a tenth of the objects are exams.
    between = Counter(" ".join(words[3:-1]) for words in opened)
    before_exams = Counter(" ".join(words[3:-1]) for words in opened if words[-1] == "exams")
    assert all(count == 10 * before_exams[words] for words, count in between.items())

    unseen = "as the proctor started the clock, the students opened their exams."
    assert unseen not in lines and set(unseen.split()) <= set(" ".join(lines).split())
