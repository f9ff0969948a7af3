"""Signals and closed streams, in real processes."""

import errno
import io
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pexpect
import pytest

import lmrepl
from lmrepl.commands import signals
from lmrepl.commands.group import reporting_errors
from lmrepl.commands.rescue import rescue_costly_models
from lmrepl.commands.workspace import OpenModel, Workspace
from lmrepl.errors import ModelFileError
from lmrepl.repl.lines import run_line

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

TINY = ["window", "students", "--hidden", "8", "--embedding", "8"]
ENDLESS = [*TINY, "--epochs", "100000"]


def program_with(setup):
    return [sys.executable, "-c", f"{setup}\nfrom lmrepl.cli import main\nmain()"]


ALL_IS_COSTLY = program_with("from lmrepl.commands import workspace; workspace.LONG_TRAINING_SECONDS = 1e-9")


def start(command, script=""):
    """Gives the process once its first epoch has ended."""
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    process.stdin.write(script)
    process.stdin.flush()
    assert any(line.startswith("epoch 1/") for line in process.stderr)
    return process


def has_a_best_epoch(name):
    return any(epoch.kept for epoch in lmrepl.load_model(name).info().history)


def test_a_reader_that_has_left_costs_no_model(program):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*program, "train", *TINY, "--epochs", "1", "-o", "m"], stdout=writer, stderr=writer
    )
    os.close(writer)
    assert done.returncode == 0 and has_a_best_epoch("m")


def test_closed_streams_cost_no_model(program):
    command = ["sh", "-c", '"$@" >&- 2>&-', "sh", *program, "train", "ngram", "students", "-o", "m"]
    assert subprocess.run(command).returncode == 0
    assert lmrepl.load_model("m").info().corpus == "students"


def test_sigterm_keeps_the_best_model_and_nohup_is_obeyed():
    nohup = program_with("import signal; signal.signal(signal.SIGHUP, signal.SIG_IGN)")
    process = start([*nohup, "train", *ENDLESS, "-o", "m"])
    process.send_signal(signal.SIGHUP)
    process.terminate()
    said = process.communicate(timeout=60)[1]
    assert process.returncode == -signal.SIGTERM
    assert has_a_best_epoch("m.partial") and f"Saved {lmrepl.saved_models()['m.partial']}" in said


def test_a_second_ctrl_c_waits_for_the_saving():
    impatient = program_with(
        "import lmrepl, signal\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "save = lmrepl.LanguageModel.save\n"
        "lmrepl.LanguageModel.save = lambda *a, **k: signal.raise_signal(signal.SIGINT) or save(*a, **k)"
    )
    process = start([*impatient, "train", *ENDLESS, "-o", "m"])
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)
    assert process.returncode == 130 and has_a_best_epoch("m.partial")


def test_sighup_in_the_repl_saves_the_network_in_training_but_no_cheap_model(program):
    process = start([*program, "repl"], f":train {' '.join(ENDLESS)}\n")
    process.send_signal(signal.SIGHUP)
    said = process.communicate(timeout=60)[1]
    assert process.returncode == -signal.SIGHUP
    [(name, path)] = lmrepl.saved_models().items()
    assert name == "window4-rescued" and has_a_best_epoch(name) and f"Saved {path}" in said


@pytest.mark.parametrize("ending", ["SIGTERM", "closed terminal"])
def test_a_costly_model_outlives_the_prompt(ending):
    environment = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    child = pexpect.spawn(ALL_IS_COSTLY[0], ALL_IS_COSTLY[1:], env=environment, timeout=60)
    child.expect("ngram3>")
    child.send(":train ngram --order 2 --name mine\r")
    child.expect("mine>")
    if ending == "SIGTERM":
        child.kill(signal.SIGTERM)
        child.expect("Saved .*mine-rescued.safetensors")
        child.expect(pexpect.EOF)
    else:
        child.ptyproc.fileobj.close()
    deadline = time.monotonic() + 60
    while child.isalive():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    assert list(lmrepl.saved_models()) == ["mine-rescued"]
    assert lmrepl.load_model("mine-rescued").reach == 1


def test_a_rescue_replaces_nothing_whatever_the_name(ngram):
    ngram("a b", order=1).save("---x-rescued")
    workspace = Workspace()
    workspace.add(OpenModel(ngram("a b", order=2), unsaved_seconds=60), "../x")
    rescue_costly_models(workspace)
    reaches = {name: lmrepl.load_model(name).reach for name in lmrepl.saved_models()}
    assert reaches == {"---x-rescued": 0, "---x-rescued-2": 1}


def test_a_model_that_cannot_go_to_its_path_is_saved_by_name(run, monkeypatch):
    save = lmrepl.LanguageModel.save

    def full_disk(model, path, **options):
        if path.name == "m.safetensors":
            raise ModelFileError("No space left.")
        return save(model, path)

    monkeypatch.setattr(lmrepl.LanguageModel, "save", full_disk)
    monkeypatch.setattr("lmrepl.commands.workspace.LONG_TRAINING_SECONDS", 1e-9)
    result = run("train", "ngram", "students", "-o", "./m.safetensors", ok=False)
    assert "No space" in result.error and str(lmrepl.saved_models()["ngram3-rescued"]) in result.err


@pytest.fixture
def all_is_costly(monkeypatch):
    monkeypatch.setattr("lmrepl.commands.workspace.LONG_TRAINING_SECONDS", 1e-9)


def test_a_script_that_fails_loses_no_training_and_one_that_ends_leaves_no_litter(run, all_is_costly):
    run("repl", "-c", "names", stdin=":train ngram --name mine")
    assert not lmrepl.saved_models()
    run("repl", "-c", "names", stdin=":train ngram --name mine\n:svae mine", ok=False)
    assert list(lmrepl.saved_models()) == ["mine-rescued"]


@pytest.mark.parametrize(("answer", "rescued"), [("\x04", ["mine-rescued"]), ("y\r", [])])
def test_only_a_yes_leaves_without_a_rescue(answer, rescued):
    environment = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    child = pexpect.spawn(ALL_IS_COSTLY[0], [*ALL_IS_COSTLY[1:], "-c", "names"], env=environment, timeout=60)
    for shown, typed in (("ngram3>", ":train ngram --name mine\r"), ("mine>", "\x04"), ("anyway", answer)):
        child.expect(shown)
        child.send(typed)
    child.expect(pexpect.EOF)
    assert list(lmrepl.saved_models()) == rescued


def test_a_rescue_goes_elsewhere_when_the_data_folder_cannot_be_written(run, all_is_costly, monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("LMREPL_HOME", "file/data")
    result = run("repl", "-c", "names", stdin=":train ngram --order 2 --name mine\n:save", ok=False)
    path = Path("mine-rescued.safetensors").absolute()
    assert f"Saved {path}" in result.err and lmrepl.load_model(path).reach == 1
    assert path.stat().st_mode & 0o077 == 0


def test_a_replaced_model_can_be_got_back(run):
    for order in (1, 2, 2):  # saving the same model again pushes nothing out
        result = run("train", "ngram", "names", "--order", order, "-o", "best")
    assert [lmrepl.load_model(name).reach for name in ("best.previous", "best")] == [0, 1]
    result = run("repl", "-m", "best.previous", stdin=":save --force best")
    assert [lmrepl.load_model(name).reach for name in ("best.previous", "best")] == [1, 0]
    assert "open it as best.previous" in result.err


@pytest.mark.parametrize("line", [":train ngram names -o best", ":mix --cache -o best", ":export -o best"])
def test_the_prompt_asks_before_it_replaces_a_saved_model(ngram, monkeypatch, line):
    path = ngram("a b", order=1).save("best")
    old, workspace = path.read_bytes(), Workspace(in_repl=True, interactive=True)
    workspace.add(OpenModel(ngram("c d")))
    monkeypatch.setattr("sys.stdin", io.StringIO("\ny\n"))
    assert run_line(workspace, line) == 1 and path.read_bytes() == old and len(workspace.models) == 1
    assert run_line(workspace, line) == 0 and lmrepl.saved_models()["best.previous"].read_bytes() == old


def test_a_sigterm_that_python_drops_still_ends_the_process():
    """Python ignores what a finaliser raises, and one runs in every import."""
    program = (
        "import signal, time, weakref\n"
        "from lmrepl.commands import signals\n"
        "with signals.ending_in_order():\n"
        "    weakref.finalize(set(), signal.raise_signal, signal.SIGTERM)\n"
        "    time.sleep(600)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=30)
    assert (done.returncode, done.stderr) == (-signal.SIGTERM, b"")


def test_a_ctrl_c_during_saving_takes_effect_after_it():
    steps, before = [], signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), signals.uninterrupted():
            signal.raise_signal(signal.SIGINT)
            steps.append("saved")
        assert steps == ["saved"] and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)


def test_the_library_installs_no_handlers():
    def handlers():
        return tuple(map(signal.getsignal, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)))

    before, during = handlers(), set()
    lmrepl.train(
        "rnn", lmrepl.corpus_from_text("a b"), epochs=1, on_progress=lambda _: during.add(handlers())
    )
    assert during == {before}


def test_einval_is_a_closed_pipe_only_on_windows(monkeypatch):
    def failing(*file):
        def action():
            raise OSError(errno.EINVAL, "Invalid argument", *file)

        return action

    assert reporting_errors(failing()) == 1
    monkeypatch.setattr(sys, "platform", "win32")
    assert reporting_errors(failing("a?.txt")) == 1
    with pytest.raises(BrokenPipeError):
        reporting_errors(failing())
