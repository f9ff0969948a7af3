"""A file holds text and titles only on request, and the data folder is its owner's alone."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from safetensors import safe_open

import lmrepl
from lmrepl.formats.places import SUFFIX

TITLE = "Chat with Quentin Zed"
BOOK = f"{TITLE}.txt"


@pytest.fixture(autouse=True)
def book():
    lines = (f"the {a} {b} met a {c} {a}." for a in ("cat", "dog", "owl") for b in "pqrs" for c in "wxyz")
    Path(BOOK).write_text("\n".join(lines))


def secrets_in(path):
    with safe_open(path, "np") as file:
        found = ["text"] * any(name.startswith("text.") for name in file.keys())  # noqa: SIM118
    return found + [word for word in ("Quentin", Path.cwd().name) if word.encode() in Path(path).read_bytes()]


@pytest.mark.parametrize(
    "lines",
    [
        [":save out"],
        [":train rnn --epochs 1 --hidden 4 --embedding 4 -o out"],
        [":save --keep-text full", ":save out"],
        [":save --keep-text full", ":close", ":open full", ":export -o out"],
        [":save --keep-text full", ":mix -m full -m full -o out"],
        [":save --keep-text full", ":mix -m full --cache -o out"],
        [":load students", ":mix -m ngram3 -m ngram3-Chat-with-Quentin-Zed --cache -o out"],
    ],
)
def test_no_command_writes_text_or_a_title_unasked(run, lines):
    run("repl", "-c", BOOK, stdin="\n".join(lines))
    assert secrets_in(lmrepl.saved_models()["out"]) == []


def test_a_mixture_does_not_name_its_parts_paths(run, ngram):
    paths = []
    for folder in map(Path, ("one", "two")):
        folder.mkdir()
        paths += ["-m", ngram("a b").save(folder.absolute() / f"m{SUFFIX}")]
    run("mix", *paths, "-o", "out")
    assert secrets_in(lmrepl.saved_models()["out"]) == []


@pytest.mark.parametrize(
    "command", [["train", "ngram", BOOK], ["export", "-c", BOOK], ["mix", "--cache", "-c", BOOK]]
)
def test_keep_text_keeps_both(run, command):
    assert "with the text" in run(*command, "--keep-text", "-o", "out").err
    assert secrets_in(lmrepl.saved_models()["out"]) == ["text", "Quentin"]


@pytest.mark.parametrize(
    "lines",
    [
        [f":train ngram {BOOK}"],
        [f":train ngram {BOOK} --unit char --keep-case"],
        [f":train ngram {BOOK} --unit bpe --max-vocab 300"],
        [f":train ngram {BOOK} --keep-lines"],
        [f":train ngram {BOOK} --pretokenized"],
        [f":train ngram {BOOK} --context document --min-count 20 --split prose"],
        [f":load --holdout 0.25 {BOOK}"],
        [":load students", f":train ngram {BOOK} --vocabulary ngram3"],
        [f":train ngram {BOOK} -o a", ":train ngram verse -o b", ":mix -m a -m b"],
    ],
)
def test_the_owners_machine_finds_the_corpus_from_any_folder(run, monkeypatch, tmp_path, caplog, lines):
    run("repl", "-c", "names", stdin="\n".join([*lines, ":save out"]))
    monkeypatch.chdir(tmp_path)
    model = lmrepl.load_model("out")
    assert TITLE in model.info().corpus and not model.corpus_at_hand
    assert model.find_corpus() and len(model.texts.ids) == len(model.corpus_names)
    assert "has moved" not in caplog.text


def test_write_has_the_corpus_at_home_and_a_stranger_has_no_title(run, monkeypatch, tmp_path):
    run("train", "ngram", BOOK, "-o", f"./out{SUFFIX}")
    write = "write", "-m", f"out{SUFFIX}", "--seed", 1, "-n", 3
    assert run(*write).out == run(*write, "-c", BOOK).out
    monkeypatch.setenv("LMREPL_HOME", str(tmp_path))
    model = lmrepl.load_model(f"out{SUFFIX}")
    assert not model.find_corpus() and model.info().corpus == "an unnamed text"


def test_a_corpus_that_has_moved_is_named_once(run):
    run("train", "ngram", BOOK, "-o", "out")
    shutil.move(BOOK, "moved.txt")
    Path(BOOK).write_text("quite another text")
    assert "has moved or changed" in run("write", "-m", "out").err
    Path(BOOK).unlink()
    run("write", "-m", "out", "-c", "moved.txt")
    assert lmrepl.load_model("out").find_corpus()


def test_a_spoilt_note_is_only_forgotten(home):
    lmrepl.train("ngram", BOOK).save("out")
    [note] = (home / "sources").iterdir()
    whole = json.loads(note.read_text())
    for spoilt in ("", "[]", json.dumps(whole | {"address": whole["address"] | {"read": {"split": 3}}})):
        note.write_text(spoilt)
        assert not lmrepl.load_model("out").find_corpus()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes")
@pytest.mark.parametrize("shares_its_folder", [False, True])
def test_the_data_folder_is_closed_to_other_users(run, home, shares_its_folder):
    from lmrepl.repl.prompt import _open_history

    home.chmod(0o755)
    (home / "story-old.txt").touch(0o644)
    if shares_its_folder:
        (home / "theirs").touch(0o644)
    before = os.umask(0o022)
    try:
        run("train", "ngram", BOOK, "-o", "out")
        _open_history()
    finally:
        os.umask(before)
    readable = {
        path.name for path in [home, *home.iterdir(), *home.glob("models/*")] if path.stat().st_mode & 0o77
    }
    assert readable == ({home.name, "theirs"} if shares_its_folder else set())
