from functools import cache
from pathlib import Path

import numpy as np
import pytest

import lmrepl


@cache
def starter():
    return lmrepl.train("ngram", "starter")


def test_turns_join_the_text_and_can_be_taken_back():
    story = lmrepl.Story(starter(), seed=1)
    first = story.add("The king sat down.")
    so_far = story.text
    assert so_far == "The king sat down." + first.written and first.written.startswith(" ")
    second = story.add("Then he")
    again = story.retry()
    assert again.typed == second.typed and again.typed.lstrip() == "Then he"
    assert again.written != second.written and story.text == so_far + again.typed + again.written
    assert story.add().typed == ""
    story.undo()
    assert story.undo() == again and story.text == so_far


def test_an_empty_story_has_nothing_to_take_back():
    for step in (lmrepl.Story(starter()).undo, lmrepl.Story(starter()).retry):
        with pytest.raises(lmrepl.LmreplError, match="no turn"):
            step()


def test_a_trailing_blank_and_a_numpy_seed_change_nothing():
    expected = lmrepl.Story(starter(), seed=1).add("Then he")
    assert lmrepl.Story(starter(), seed=1).add("Then he ___") == expected
    assert lmrepl.Story(starter(), seed=np.int64(1)).add("Then he") == expected


@pytest.mark.parametrize("name", ["Zorblatt", "Zorbelly", "Anna"])
def test_a_name_comes_back_even_if_the_model_never_met_it(name):
    returns = 0
    for seed in range(5):
        story = lmrepl.Story(starter(), seed=seed)
        turns = [story.add(f"One day {name} opened the door."), story.add(), story.add()]
        returns += any(name in turn.written for turn in turns)
    assert returns >= 4


def test_the_model_reads_no_more_of_a_long_story_than_of_a_short_one(monkeypatch):
    model = lmrepl.train("ngram", "starter")
    story, lengths = lmrepl.Story(model, seed=0), []
    align = model.codec.align
    monkeypatch.setattr(
        model.codec, "align", lambda line, **kw: lengths.append(len(line)) or align(line, **kw)
    )
    for _ in range(45):
        story.add("It was late.")
    assert len(story.text) > 3 * max(lengths)


def test_verse_goes_on_by_lines():
    story = lmrepl.Story(lmrepl.train("ngram", "verse"), seed=0)
    story.add("The sea is cold.")
    story.add()
    assert story.text.count("\n") == 2


def test_suggestions_are_for_the_line_being_typed():
    story = lmrepl.Story(starter(), seed=0)
    story.add("Zorblatt sat down.")
    found = story.suggest("Then qqq opened the do")
    assert found.candidates[0].text == "Then qqq opened the door" and found.unknown == ((5, 8),)


def test_a_story_at_the_prompt(run):
    script = ":story --seed 1\nThe king sat down.\n\n:undo\n:retry\n:story -o tale.txt\n:story --leave\nthe\n"
    first, more, retried, *table = run("repl", stdin=script).out.splitlines()
    assert first.startswith("The king sat down. ") and more and retried != first
    assert Path("tale.txt").read_text() == retried + "\n" and len(table) == 10


@pytest.mark.parametrize(
    ("script", "message"),
    [(":story It rained.\n:story -o old.txt", "was kept"), (":story It rained.\n:story --new", "was kept")],
)
def test_neither_a_file_nor_a_story_is_lost_unasked(run, script, message):
    Path("old.txt").write_text("mine")
    assert message in run("repl", stdin=script, ok=False).err and Path("old.txt").read_text() == "mine"
