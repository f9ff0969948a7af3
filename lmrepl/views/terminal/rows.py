"""Any rows under their column names, and plain lines."""

from collections.abc import Sequence

from lmrepl.views.screen import Column, Screen, faint


def show_rows(screen: Screen, names: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """A column with nothing in it is left out."""
    if not rows:
        screen.line(faint("Nothing to show."))
        return
    filled = [at for at in range(len(names)) if any(row[at] is not None for row in rows)]
    columns = [Column(names[at], "wrap" if isinstance(rows[0][at], str) else "number") for at in filled]
    screen.table(columns, [[_cell(row[at]) for at in filled] for row in rows])


def show_lines(screen: Screen, lines: Sequence[str]) -> None:
    for line in lines:
        screen.line(line)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 100 else f"{value:,.1f}"
    return "" if value is None else str(value)
