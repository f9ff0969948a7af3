"""Writes the tour's three small corpora beside itself: `python corpora/make_experiments.py`.

Each is made so that one kind of network learns it, and the kind before it does not.
"""

import random
from collections.abc import Callable, Sequence
from pathlib import Path

Draw = Callable[[], float]

BRINGS = (("teacher", "books"), ("programmer", "laptops"), ("proctor", "exams"), ("cook", "lunchboxes"))
MANNER = ("back", "in", "very", "very", "late", "again")
MANNER_LENGTHS = (0, 1, 2, 4, 5, 6)  # never 3, so one position of a window never holds the person
IDLE = ("smiled", "coughed", "waited", "frowned", "nodded", "sighed")
IDLE_LENGTHS = range(6, 15)
THINGS = ("pens", "maps", "keys", "cups", "hats", "bags", "toys", "nuts")
LIST_LENGTH = 6


def picked(draw: Draw, words: Sequence[str], count: int) -> str:
    return " ".join(words[int(draw() * len(words))] for _ in range(count))


def gaps(draw: Draw) -> list[str]:
    """The person decides the thing, from one of several distances."""
    lines = []
    for person, thing in BRINGS:
        for length in MANNER_LENGTHS * 30:
            kept = sorted(sorted(range(len(MANNER)), key=lambda _: draw())[:length])
            lines.append(
                " ".join(["the", person, "came", *(MANNER[at] for at in kept), f"with the {thing}."])
            )
    return lines


def long_gaps(draw: Draw) -> list[str]:
    """The same, but never from nearby."""
    return [
        f"the {person} {picked(draw, IDLE, length)} and took the {thing}."
        for person, thing in BRINGS
        for length in [*IDLE_LENGTHS] * 17
    ]


def lists(draw: Draw) -> list[str]:
    said = (picked(draw, THINGS, LIST_LENGTH) for _ in range(400))
    return [f"pack {things} unpack {things}." for things in said]


def corpora() -> dict[str, list[str]]:
    draw = random.Random(0).random  # the one method whose sequence Python keeps across versions
    made = {"gaps": gaps(draw), "long-gaps": long_gaps(draw), "lists": lists(draw)}
    return {name: sorted(lines, key=lambda _: draw()) for name, lines in made.items()}


if __name__ == "__main__":
    for name, lines in corpora().items():
        Path(__file__).with_name(f"{name}.txt").write_text("\n".join(lines) + "\n", "utf-8")
