"""Writes docs/repl.svg: drives the real REPL in a pseudo-terminal and draws its screen."""

import re
import tempfile
from html import escape
from itertools import groupby
from pathlib import Path

from tests.repl.terminal import Terminal

_CLOCK = "as the proctor started the clock, the students opened their"
_CELL_WIDTH, _CELL_HEIGHT, _MARGIN = 8.4, 18, 14
_PAPER, _INK = "#1c1e24", "#e4e4e4"
_EIGHTHS = " ▏▎▍▌▋▊▉█"


def capture(home: str) -> Terminal:
    terminal = Terminal("-c", "students", columns=90, rows=60, LMREPL_HOME=home)
    terminal.wait_for_prompt()
    terminal.enter(":train rnn")
    terminal.type("\x0c")  # Ctrl-L
    terminal.wait(lambda: terminal.screen.cursor.y == 0)
    for line in (f":next -m ngram3 --top 3 {_CLOCK}", f":explain {_CLOCK} exams"):
        terminal.enter(line)
    terminal.type("when the cook rang the bell, the students opened their l")
    terminal.wait("their lunchboxes.")
    return terminal


def draw(terminal: Terminal) -> str:
    screen, rows = terminal.screen, len(terminal.text.splitlines())
    width, height = screen.columns * _CELL_WIDTH + 2 * _MARGIN, rows * _CELL_HEIGHT + 2 * _MARGIN
    shapes = [f'<rect width="100%" height="100%" rx="8" fill="{_PAPER}"/>']
    for row in range(rows):
        top, cells = _MARGIN + row * _CELL_HEIGHT, [screen.buffer[row][n] for n in range(screen.columns)]
        for look, run in groupby(range(len(cells)), lambda n, cells=cells: cells[n]._replace(data="")):
            columns = list(run)
            text, left = "".join(cells[n].data for n in columns), _MARGIN + columns[0] * _CELL_WIDTH
            ink, paper = _colour(look.fg, _INK), _colour(look.bg, _PAPER)
            ink, paper = (paper, ink) if look.reverse else (ink, paper)
            if paper != _PAPER:
                shapes.append(_rectangle(left, top, len(text), _CELL_HEIGHT, paper))
            if text.strip() and not text.strip(_EIGHTHS):  # a bar, drawn whole so that it has no seams
                length = sum(map(_EIGHTHS.index, text)) / 8
                shapes.append(_rectangle(left, top + 3, length, _CELL_HEIGHT - 6, ink))
                continue
            style = ' font-weight="bold"' * look.bold + ' font-style="italic"' * look.italics
            for word in re.finditer(r"\S+", text):
                x = left + word.start() * _CELL_WIDTH
                shapes.append(
                    f'<text x="{x:.1f}" y="{top + 14}" fill="{ink}"{style}>{escape(word[0])}</text>'
                )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" font-size="14" '
        f'font-family="DejaVu Sans Mono, Menlo, monospace">\n' + "\n".join(shapes) + "\n</svg>\n"
    )


def _colour(name: str, default: str) -> str:
    return default if name == "default" else f"#{name}" if re.fullmatch("[0-9a-f]{6}", name) else name


def _rectangle(left: float, top: float, cells: float, height: float, fill: str) -> str:
    return (
        f'<rect x="{left:.1f}" y="{top}" width="{cells * _CELL_WIDTH:.1f}" height="{height}" fill="{fill}"/>'
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        shown = capture(folder)
        Path(__file__).with_name("repl.svg").write_text(draw(shown), encoding="utf-8")
        shown.child.close(force=True)
