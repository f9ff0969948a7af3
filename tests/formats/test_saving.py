"""Where models go, and what happens to the old file when saving fails."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import lmrepl

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links, modes or signals")


def test_names_prefer_the_local_folder_and_are_found_in_both(ngram, home):
    assert ngram("a").save("far") == home / "models" / "far.safetensors"
    Path("saved_models").mkdir()
    assert ngram("a").save("near") == Path("saved_models/near.safetensors")
    assert list(lmrepl.saved_models()) == ["far", "near"]
    with pytest.raises(lmrepl.ModelFileError, match="did you mean near"):
        lmrepl.load_model("neer")


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("./book.txt", "is an input"),
        ("thesis.doc", "not an lmrepl model"),
        ("./folder", "not an lmrepl model"),
        ("nowhere/m.safetensors", "no folder"),
        ("m.arpa", "export"),
        ("x" * 300, "Cannot write"),
    ],
)
def test_the_output_is_checked_before_any_work(run, target, message):
    for name in ("book.txt", "thesis.doc"):
        Path(name).write_text("precious words")
    Path("folder").mkdir()
    result = run("train", "lstm", "book.txt", "-o", target, ok=False)
    assert message in result.error and "Read" not in result.err
    assert Path("book.txt").read_text() == Path("thesis.doc").read_text() == "precious words"


def test_export_does_not_replace_its_own_input(run, saved):
    assert "is an input" in run("export", *saved("a b"), "-o", "m", ok=False).error


@posix
def test_saving_follows_a_link_and_keeps_the_mode(ngram):
    real = ngram("a").save("real.safetensors")
    Path("plain.txt").touch()
    assert real.stat().st_mode == Path("plain.txt").stat().st_mode
    real.chmod(0o640)
    Path("link.safetensors").symlink_to(real)
    opened = lmrepl.load_model(real)
    ngram("b c").save("link.safetensors")
    assert Path("link.safetensors").is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert lmrepl.load_model(real).score("b c").unknown == 0
    assert opened.score("a").unknown == 0  # a mapped model outlives its file


@posix
@pytest.mark.parametrize("target", ["m.safetensors", "m.arpa"])
def test_a_full_disk_leaves_the_old_file(ngram, program, target):
    import resource

    old = ngram("a").export(target).read_bytes()
    done = subprocess.run(
        [*program, "export", "-c", "everyday", "-o", target],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and done.stderr.splitlines()[-1].startswith(f"Error: Cannot write {target}")
    assert Path(target).read_bytes() == old and list(Path().iterdir()) == [Path(target)]


# Dies just before its Nth operation on a file.
_DYING_SAVE = """
import os, sys, lmrepl, safetensors.numpy
model, left = lmrepl.train("ngram", lmrepl.corpus_from_text("new words")), int(sys.argv[1])
def die(event, args):
    global left
    left -= event in ("open", "os.chmod", "os.rename", "os.remove") and ".lmrepl-" in str(args[0])
    if not left:
        os._exit(9)
sys.addaudithook(die)
model.save("m.safetensors")
"""


def test_a_save_killed_at_any_step_leaves_a_whole_file(ngram):
    survivors = []
    for step in range(1, 10):
        ngram("old").save("m.safetensors")
        status = subprocess.run([sys.executable, "-c", _DYING_SAVE, str(step)]).returncode
        survivors.append("old" if lmrepl.load_model("m.safetensors").score("old").unknown == 0 else "new")
        if status == 0:
            break
    assert survivors[:4] == ["old"] * 4 and survivors[-1] == "new"


def test_two_processes_may_save_one_name():
    script = (
        "import sys, lmrepl\n"
        "model = lmrepl.train('ngram', lmrepl.corpus_from_text(sys.argv[1]))\n"
        "for _ in range(60): model.save('m'); lmrepl.load_model('m')"
    )
    savers = [subprocess.Popen([sys.executable, "-c", script, text]) for text in ("one", "two three")]
    assert [saver.wait() for saver in savers] == [0, 0]
    assert lmrepl.load_model("m").info().vocabulary in (3, 4)
