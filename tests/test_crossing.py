"""Every unit, context and kind, alone, with a cache and in a mixture, and each also saved and opened again.

The promises of `write` are checked by a naive look at the text, which shares no code with the writer.
"""

import re
from functools import cache
from itertools import product
from pathlib import Path

import pytest

import lmrepl
from lmrepl.models.kinds import TRAINABLE, class_of

UNITS = ("word", "char", "bpe")
CONTEXTS = ("sentence", "document", "lines")
WRAPPINGS = ("alone", "cached", "mixed")
NETWORKS = [kind for kind in TRAINABLE if kind != "ngram"]
TINY = {"embedding": 8, "hidden": 8, "layers": 1, "heads": 1, "epochs": 1, "seed": 0}

# An n-gram meets every combination. Each network meets every unit, context and wrapping once.
CASES = [("ngram", *case) for case in product(UNITS, CONTEXTS, WRAPPINGS)] + [
    (kind, unit, CONTEXTS[(k + u) % 3], WRAPPINGS[(k + 2 * u) % 3])
    for (k, kind), (u, unit) in product(enumerate(NETWORKS), enumerate(UNITS))
]

_PARAGRAPHS = [
    " ".join(paragraph.split())
    for file in sorted((Path(__file__).parents[1] / "corpora" / "starter").glob("*.txt"))
    for paragraph in file.read_text(encoding="utf-8").split("\n\n")
]
BOOK, OTHER_BOOK = ("\n\n".join(_PARAGRAPHS[first : first + 60]) for first in (0, 60))
LINE = "The old man opened the door, and a zyxel came in."


def words_of(text):
    return re.findall(r"[a-z]+(?:'[a-z]+)*", text.lower().replace("’", "'"))


def runs_of_eight(text):
    words = words_of(text)
    return {tuple(words[first : first + 8]) for first in range(len(words) - 7)}


@cache
def trained(kind, unit, context, text=BOOK):
    corpus = lmrepl.corpus_from_text(text, unit=unit, keep_lines=context == "lines")
    options = {name: value for name, value in TINY.items() if name in class_of(kind).FLAGS}
    if kind == "ngram" and unit == "char":
        options["order"] = 6
    if context != "lines":
        options["context"] = context
    if unit == "bpe" and text != BOOK:
        options["vocabulary"] = trained("ngram", unit, context)
    return lmrepl.train(kind, corpus, **options)


@cache
def wrapped(kind, unit, context, wrapping):
    """The model, and the text that it must not copy."""
    model = trained(kind, unit, context)
    if wrapping == "alone":
        return model, BOOK
    if wrapping == "cached":
        return lmrepl.mix([model], cache=True), BOOK
    other_context = {"sentence": "document", "document": "sentence"}.get(context, context)
    return lmrepl.mix([model, trained("ngram", unit, other_context, OTHER_BOOK)]), f"{BOOK}\n\n{OTHER_BOOK}"


@pytest.mark.parametrize("case", CASES, ids="-".join)
def test_writing_stories_and_scoring_work_together(case):
    model, source = wrapped(*case)
    model.save("saved", keep_text=True)
    reopened = lmrepl.load_model("saved")
    asked = {
        "lines" if case[2] == "lines" else "sentences": 2,
        "contains": "door",
        "max_chars": 400,
        "seed": 1,
    }

    text = model.write("She said, “Go", **asked).text
    assert text.startswith("She said, “Go")
    assert "door" in words_of(text)
    assert len(text) <= 400
    assert not runs_of_eight(text) & runs_of_eight(source)
    assert set(words_of(text)) <= set(words_of(source)) | {"she", "said", "go"}
    assert not re.search(r"<unk>|</?s>|▁|<0x", text)
    if case[2] != "lines":
        assert text.count("“") + text.count('"') - text.count("”") in range(0, 20, 2)
        assert re.search(r"[.?!…][\"”’')]*$", text)
    assert reopened.write("She said, “Go", **asked).text == text

    story = lmrepl.Story(reopened, seed=1)
    turn = story.add("The old man sat down.")
    assert story.text.startswith("The old man sat down.") and words_of(turn.written)
    assert not runs_of_eight(turn.written) & runs_of_eight(source)

    Path("line.txt").write_text(LINE + "\n", encoding="utf-8")
    score = model.score(LINE)
    assert reopened.score(LINE).log10 == pytest.approx(score.log10)
    assert model.evaluate("line.txt").perplexity == pytest.approx(score.perplexity, rel=1e-4)
