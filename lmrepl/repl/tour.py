""":tour. Every step runs real commands, in workspaces of its own."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from lmrepl.commands.workspace import Workspace
from lmrepl.errors import OptionError
from lmrepl.repl.tour_steps import GPT2, STEPS, Step
from lmrepl.views import notices, style
from lmrepl.views.output import LastResult
from lmrepl.views.screen import Column, Screen, faint, text

if TYPE_CHECKING:
    from prompt_toolkit.formatted_text import StyleAndTextTuples

Run = Callable[[Workspace, str], int]

_KEYS_HEARD = "<any> enter c-j tab left right up down backspace escape c-c c-d"
_KEYS = "Press a key to go on, b to go back, a number and Enter to jump, q to stop."


def give_tour(run: Run, own: Workspace, first: str = "") -> None:
    """`first` is a step's number or a word of its title, or "list". `own` gets each result, for :figure."""
    screen = Screen()
    if first.lower() == "list":
        rows = [[faint(str(number)), text(step.title)] for number, step in enumerate(STEPS, 1)]
        screen.table([Column(), Column(kind="wrap")], rows)
        return
    tour, number = _Tour(run, screen, own.last_result), _number_of(first) if first else 1
    is_asked_for = bool(first)
    while 1 <= number <= len(STEPS):
        step = STEPS[number - 1]
        if not step.corpus and not _may_open_gpt2(own, is_asked_for):
            break
        tour.take(number, step)
        number, is_asked_for = _ask_for_next(number) if own.interactive else number + 1, False
    screen.blank()
    again, load = text(":tour STEP", "bold"), text(":load", "bold")
    screen.line(
        "Your own models are as you left them. ", again, " goes back in; or try ", load, " on a book."
    )


def _number_of(typed: str) -> int:
    for number, step in enumerate(STEPS, 1):
        if typed == str(number) or (not typed.isdigit() and typed.lower() in step.title.lower()):
            return number
    raise OptionError(f"The tour has no step {typed}; :tour list names its {len(STEPS)} steps.")


def _may_open_gpt2(own: Workspace, is_asked_for: bool) -> bool:
    """A script opens it only if it names that step. A person is asked only before a download."""
    if not own.interactive:
        return is_asked_for
    from lmrepl.formats.hub import HubModel

    return bool(HubModel.named(GPT2).cached()) or own.confirm(
        "  Finish with GPT-2? It is a download of 550 MB."
    )


class _Tour:
    def __init__(self, run: Run, screen: Screen, last_result: LastResult) -> None:
        self._run, self._screen, self._last_result = run, screen, last_result
        self._workspaces: dict[str, Workspace] = {}
        self._done: set[tuple[str, str]] = set()  # each corpus, with the lines that have prepared it

    def take(self, number: int, step: Step) -> None:
        self._screen.blank()
        self._screen.line(faint(f"{number}/{len(STEPS)}  "), text(step.title, f"bold {style.ACCENT}"))
        self._screen.line(step.point)
        self._screen.blank()
        fresh = Workspace(in_repl=True, settings={"format": "table"}, last_result=self._last_result)
        workspace = self._workspaces.setdefault(step.corpus, fresh)
        for line in [f":load {step.corpus}"] * bool(step.corpus) + list(step.needs):
            if (step.corpus, line) not in self._done:
                with notices.hushed():
                    self._enter(workspace, line)
                self._done.add((step.corpus, line))
        for line in step.shows:
            self._enter(workspace, line)

    def _enter(self, workspace: Workspace, line: str) -> None:
        self._screen.line(faint("> "), text(line, "bold"))
        if status := self._run(workspace, line):
            raise click.exceptions.Exit(status)


def _ask_for_next(number: int) -> int:
    """The number of the step that the person wants next, or 0 to stop."""
    from prompt_toolkit.application import Application
    from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
    from prompt_toolkit.layout import FormattedTextControl, Layout, Window

    keys, digits = KeyBindings(), ""

    def press(event: KeyPressEvent) -> None:
        nonlocal digits
        key = event.key_sequence[0].key
        if key in ("q", "Q", "escape", "c-c", "c-d"):
            event.app.exit(result=0)
        elif key in set("0123456789"):
            digits = (digits + key)[-2:]
        elif digits and key in ("c-m", "c-j") and 1 <= int(digits) <= len(STEPS):
            event.app.exit(result=int(digits))
        elif digits:
            digits = ""
        else:
            event.app.exit(
                result=max(number - 1, 1) if key in ("b", "B", "left", "up", "c-h") else number + 1
            )

    for key in _KEYS_HEARD.split():
        keys.add(key)(press)

    def question() -> "StyleAndTextTuples":
        return [
            (style.FAINT, f"  Go to step {digits} of {len(STEPS)}? Press Enter." if digits else f"  {_KEYS}")
        ]

    window = Window(
        FormattedTextControl(question, show_cursor=False), wrap_lines=True, dont_extend_height=True
    )
    return Application[int](Layout(window), key_bindings=keys, erase_when_done=True).run()
