"""The REPL as a person sees it."""

import re
import sys
import time
from pathlib import Path

import pytest
from rich.cells import cell_len

import lmrepl
from lmrepl.commands.workspace import LONG_TRAINING_SECONDS

if sys.platform == "win32":
    pytest.skip("needs a pseudo-terminal", allow_module_level=True)

from tests.repl.terminal import Terminal

CLOCK = "as the proctor started the clock, the students opened their"
TAB, RIGHT, UP, CTRL_C, CTRL_D = "\t", "\x1b[C", "\x1b[A", "\x03", "\x04"


@pytest.fixture
def repl():
    opened = []

    def start(*args, **options):
        opened.append(Terminal(*args, **options))
        opened[-1].wait_for_prompt()
        return opened[-1]

    yield start
    for terminal in opened:
        terminal.child.close(force=True)


def test_the_main_job_and_the_same_numbers_tomorrow(repl):
    terminal = repl()
    assert "corpus starter" in terminal.text and terminal.typed == "ngram3> "
    for line in (
        ":load students",
        ":train ngram --order 4 --smoothing mle",
        CLOCK,
        ":nonsense",
        ":save campus",
    ):
        terminal.enter(line)
    table = re.search(
        r"clock, the \[students opened their\] ___\n +1  books +40.0%  █+  400 of 1,000\n.*?bits",
        terminal.text,
        re.S,
    )[0]
    assert (
        terminal.look("students opened their]").bold
        and not terminal.look("as the proctor started the clock, the [").bold
    )
    assert terminal.look("█" * 24).fg != "default"
    terminal.type(CTRL_D)
    assert terminal.status() == 0

    terminal = repl("-m", "campus")
    terminal.type(UP * 3)
    terminal.wait(lambda: terminal.typed == f"campus> {CLOCK}")
    terminal.enter("")
    assert table in terminal.text


def test_candidates_grey_text_and_tab(repl):
    terminal = repl("-c", "students")
    terminal.type("zorp opened their ")
    terminal.wait("their books.")
    row = terminal.screen.cursor.y
    assert re.match(r" +books +40.0% █{20}$", terminal.lines[row + 1])
    assert "corpus students" in terminal.lines[row + 6] and "model ngram3" in terminal.lines[row + 6]
    assert terminal.look("zorp").underscore and not terminal.look("opened").underscore
    assert terminal.look("books.").fg != "default"

    terminal.type("l")
    terminal.wait("their laptops.")
    assert [line.split()[:1] for line in terminal.lines[row + 1 : row + 4]] == [
        ["laptops"],
        ["lunchboxes"],
        ["librarian"],
    ]
    terminal.type(TAB * 2)
    terminal.wait("> lunchboxes")
    terminal.wait("their lunchboxes.")
    assert terminal.typed.endswith("their lunchboxes")
    terminal.type(RIGHT)
    terminal.wait(lambda: terminal.typed.endswith("their lunchboxes."))

    terminal.type(CTRL_C)
    terminal.wait_for_prompt()
    terminal.type(f":tra{TAB}ng{TAB}--ord{TAB}")
    terminal.wait(lambda: terminal.typed == "ngram3> :train ngram --order ")


def test_score_explain_compare_and_sample(repl):
    terminal = repl("-c", "students", rows=90)
    terminal.enter(":score the students opened their minds")
    assert re.search(r"the +students opened their minds </s>\n +[\d. ]+\n", terminal.text)
    cells = terminal.screen.buffer[
        next(n for n, line in enumerate(terminal.lines) if line.endswith("minds </s>"))
    ]
    assert len({cell.bg for cell in cells.values()} - {"default"}) > 1
    assert "as a full sentence" in terminal.text and "over 6 predictions" in terminal.text

    terminal.enter(":explain the students opened their books")
    assert "400 of 1,000, discount 1.5" in terminal.text and "In the corpus" in terminal.text
    terminal.enter(":train ngram --order 2")
    terminal.enter(":compare opened their")
    assert re.search(r"ngram3 +ngram2\n +\[opened their\] +\[their\]\n +books .* books", terminal.text)

    terminal.enter(":set temperature 0")
    before = len(terminal.received)
    terminal.enter(":sample --exact --seed 7 opened")
    assert "opened their books.\n    seed 7" in terminal.text
    assert (
        terminal.received[before:].count(b"their") > terminal.received[before:].count(b"books") > 1
    )  # it grew
    assert terminal.look("their books.").fg != "default"


def test_ctrl_c_keeps_the_best_model_and_leaving_asks(repl):
    terminal = repl("-c", "students")
    terminal.type(":train rnn --epochs 9000 --hidden 16 --embedding 16\r")
    terminal.wait(lambda: re.search(r"\] +\d+% loss [\d.]+, .* left", terminal.text))
    long_enough = time.monotonic() + LONG_TRAINING_SECONDS
    terminal.wait(lambda: time.monotonic() > long_enough)
    terminal.type(CTRL_C)
    terminal.wait_for_prompt()
    assert terminal.typed == "rnn> " and "best so far" in terminal.text
    terminal.enter(f":explain {CLOCK} exams")
    assert (
        "Bits that each word adds" in terminal.text and terminal.look("proctor started the").bg != "default"
    )
    terminal.type(":quit\r")
    terminal.wait("Not saved: rnn. Leave anyway?")
    terminal.enter("n")
    terminal.enter(":use ngram3")
    terminal.type(CTRL_D)
    terminal.wait(lambda: terminal.text.count("Leave anyway?") == 2)
    terminal.type("y\r")
    assert terminal.status() == 0


def test_save_and_download_ask_first(repl, ngram):
    ngram("old").save("m")
    terminal = repl()
    for line, question in ((":save m", "Replace"), (":load alice", "Download it?")):
        terminal.type(line + "\r")
        terminal.wait(lambda question=question: question in terminal.text.replace("\n", ""))
        terminal.enter("n")
    assert lmrepl.load_model("m").info().vocabulary == 3


def test_a_pasted_paragraph_runs_no_commands(repl):
    terminal = repl()
    terminal.type("\x1b[200~:save oops\r:quit\ri want to\r\x1b[201~")
    terminal.wait(lambda: terminal.typed == "ngram3> ::save oops :quit i want to")
    terminal.enter("")
    assert "[want to] ___" in terminal.text and not lmrepl.saved_models()


def test_chinese_on_a_narrow_screen_without_colour(repl):
    terminal = repl("-c", "everyday-zh", columns=40, NO_COLOR="1")
    terminal.enter("今天")
    terminal.type("我们")
    terminal.wait(lambda: terminal.typed.endswith("我们"))
    shares = [cell_len(line.partition("%")[0]) for line in terminal.lines if "%" in line]
    assert len(set(shares[:11])) == len(set(shares[11:])) == 1 and len(shares) == 16
    cells = [cell for row in terminal.screen.buffer.values() for cell in row.values()]
    assert {cell.fg for cell in cells} == {cell.bg for cell in cells} == {"default"}


def test_a_terminal_that_is_not_utf8_gets_ascii(repl):
    terminal = repl(LC_ALL="C", columns=200)
    for line in ("i want to", ":score i want to go", ":help"):
        terminal.enter(line)
    assert terminal.received.isascii() and b"######" in terminal.received and "?" not in terminal.lines[-1]


def test_the_tour_waits_for_a_key(repl):
    terminal = repl()
    terminal.type(":tour\r")
    terminal.wait("Press a key")
    assert "> :load students" in terminal.text and "chain rule" not in terminal.text
    terminal.type(" ")
    terminal.wait(lambda: "Press a key" in terminal.text.partition("chain rule")[2])
    terminal.type("q")
    terminal.wait_for_prompt()
    assert "corpus starter" in terminal.text.splitlines()[-1]


def test_an_unwritable_home_costs_only_the_history(repl):
    Path("file").touch()
    terminal = repl(LMREPL_HOME=str(Path("file/home").resolve()))
    terminal.enter("i want to")
    assert "History will not be kept" in terminal.text and "entropy" in terminal.text
