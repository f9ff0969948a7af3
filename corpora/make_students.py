"""Writes students.txt: `python corpora/make_students.py > corpora/students.txt`.

Who leads the sentence in decides what the students open, from too far back for a 4-gram or a
window of 4. Each action comes equally often before each object, so it gives nothing away.
"""

import random

# What is opened, how many times, and who brings that about.
OBJECTS = {
    "books": (400, ("teacher", "librarian", "poet")),
    "laptops": (210, ("programmer", "engineer")),
    "exams": (100, ("proctor",)),
    "notebooks": (90, ("lecturer",)),
    "lunchboxes": (70, ("cook",)),
    "atlases": (50, ("explorer",)),
    "sketchpads": (40, ("painter",)),
    "minds": (30, ("philosopher",)),
    "umbrellas": (10, ("gardener",)),
}
OPENERS = ("as", "when", "after", "once", "before")
ACTIONS = (
    "started the clock",
    "rang the bell",
    "closed the door",
    "entered the room",
    "gave the signal",
    "checked the time",
    "cleared the desk",
    "raised a hand",
    "took a seat",
    "called the class",
)
# Left out for everyone, so that "as the proctor started the clock" is new to every model.
UNSEEN = ("as", "started the clock")
# Only students ever open things: "the pupils opened their" is a context with no count.
GROUPS = ("students", "pupils", "children")
OTHER_VERBS = ("closed", "packed", "shared", "found", "forgot")


def sentences(seed: int = 0) -> list[str]:
    draw = random.Random(seed).random  # the one method whose sequence Python keeps across versions

    def pick(options: tuple[str, ...]) -> str:
        return options[int(draw() * len(options))]

    lines = []
    for thing, (count, leaders) in OBJECTS.items():
        for index in range(count):
            action = ACTIONS[index % len(ACTIONS)]
            opener = pick(tuple(word for word in OPENERS if (word, action) != UNSEEN))
            lines.append(f"{opener} the {pick(leaders)} {action}, the students opened their {thing}.")
        if thing != "minds":
            lines += [f"the {pick(GROUPS)} {pick(OTHER_VERBS)} their {thing}." for _ in range(count // 4)]
    return sorted(lines, key=lambda _: draw())


if __name__ == "__main__":
    print("\n".join(sentences()))
