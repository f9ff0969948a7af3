"""Verse, conversations, and people whom the corpus lacks."""

import random
import re
from functools import cache
from pathlib import Path

import pytest

import lmrepl
from lmrepl.commands.workspace import Workspace
from lmrepl.repl.lines import run_line

# Each speaker's messages are a beginning, a middle and an end, in words that nobody else uses.
VOICES = {
    "Ann": (
        "Kindly|Please|Do",
        "bring|fetch|return|pack|borrow",
        "my",
        "kettle|ladder|umbrella|atlas|spade",
        "tomorrow|soon|today",
    ),
    "Bo": ("lol|omg|dude", "ur|dat|yer", "pizza|skate|vid|meme|gig", "is", "wild|sick|nuts|epic"),
    "Cyrus": (
        "Statistically|Technically|Arguably",
        "these|those|such",
        "data|results|sums|charts",
        "seem",
        "optimal|flawed|robust|skewed",
    ),
}


@cache
def trained(corpus):
    return lmrepl.train("ngram", corpus)


@pytest.fixture
def chat():
    rng = random.Random(0)
    names = rng.choices(list(VOICES), k=150)
    messages = (" ".join(rng.choice(part.split("|")) for part in VOICES[name]) for name in names)
    lines = (f"5/6/23, 19:05 - {name}: {text}\n" for name, text in zip(names, messages, strict=True))
    Path("chat.txt").write_text("".join(lines), "utf-8")
    return "chat.txt"


def is_own(name, text):
    return set(text.lower().split()) <= set("|".join(VOICES[name]).lower().split("|"))


def last_words(stanza):
    return [re.findall(r"[\w']+", line)[-1].lower() for line in stanza.splitlines()]


def test_a_chat_gives_a_conversation_in_each_persons_words(run, chat):
    said = [
        line.split(": ") for line in run("write", "-c", chat, "-n", 4, "--seed", 0).out.splitlines() if line
    ]
    assert len(said) == 24 and {name for name, _ in said} == set(VOICES)
    assert all(is_own(*each) for each in said)


@pytest.mark.parametrize("kind", [("ngram",), ("lstm", "--hidden", 16, "--epochs", 2)])
def test_one_speaker_is_picked_from_a_saved_model_of_all(run, chat, kind):
    run("train", *kind, chat, "-o", "m")
    written = run("write", "-m", "m", "--speaker", "bo", "-n", 5, "--seed", 0).out.splitlines()
    assert len(written) == 5 and all(is_own("Bo", line) for line in written)
    assert "Cyrus" in run("write", "-m", "m", "--speaker", "Nobody", ok=False).error


def test_a_story_on_a_chat_is_answered_by_the_others(chat):
    story = lmrepl.Story(lmrepl.train("ngram", chat), speaker="Bo", seed=0)
    turns = [story.add(f"who has the {thing}") for thing in ("ladder", "pizza", "charts", "atlas", "kite")]
    assert all(turn.typed.strip().startswith("Bo: who has the") for turn in turns)
    answers = [line.split(": ") for turn in turns for line in turn.written.strip().splitlines()]
    assert all(name != "Bo" and is_own(name, text) for name, text in answers)


def test_verse_rhymes_as_its_corpus_does():
    alike = 0
    for stanza in trained("verse").writings(n=20, seed=0):
        _, second, _, fourth = last_words(stanza.text)
        assert second != fourth and min(len(line.split()) for line in stanza.text.splitlines()) > 3
        alike += second[-2:] == fourth[-2:]
    assert alike >= 12  # the others rhyme against their spelling, as "tea" and "three" do


def test_another_scheme():
    ends = ["cat", "hat", "dog", "log", "pen", "hen", "bat", "mat"]
    rng = random.Random(0)
    parts = ("we|they|you", "saw|found|drew|lost", "a", "red|big|wet|old|new")
    beginnings = (" ".join(rng.choice(part.split("|")) for part in parts) for _ in range(100))
    lines = (f"{each} {rng.choice(ends)},\n" + "\n" * (n % 4 == 3) for n, each in enumerate(beginnings))
    Path("poems.txt").write_text("".join(lines))
    for stanza in lmrepl.train("ngram", "poems.txt").writings(n=3, seed=0, rhyme="AABB"):
        words = last_words(stanza.text)
        assert len(set(words)) == 4 and words[0][1:] == words[1][1:] and words[2][1:] == words[3][1:]


def test_a_scheme_that_is_none_gets_one_line(run):
    assert "ABCB" in run("write", "-c", "verse", "--rhyme", "1212", ok=False).error


@pytest.mark.parametrize("name", ["Zelda", "Zelda Quirk"])
def test_a_name_that_the_corpus_lacks_can_be_asked_for(name):
    assert all(name in each.text for each in trained("starter").writings(n=3, seed=0, contains=[name]))


def test_a_guest_stays_whole_and_in_the_story():
    story = lmrepl.Story(trained("starter"), seed=0)
    story.add("One morning Zelda Quirk opened the door.")
    turns = [story.add().written for _ in range(20)]
    assert "Quirk Zelda" not in story.text and "Zelda" in "".join(turns[-6:])


def test_a_story_goes_on_from_a_file_and_offers_choices(run):
    Path("tale.txt").write_text("The king sat down.\n")
    run("repl", stdin=":story --file tale.txt --seed 1\nThen he\n:retry -n 3\n2\n:story -o tale.txt\n")
    assert re.match(r"The king sat down\.\s+Then he \w", Path("tale.txt").read_text())


def test_a_file_that_was_edited_since_is_not_replaced_unasked():
    workspace = Workspace(in_repl=True)
    for line in (":load students", ":story The students left.", ":story -o tale.txt", "They came back."):
        run_line(workspace, line)
    Path("tale.txt").write_text("My own ending.")
    run_line(workspace, ":story -o tale.txt")
    assert Path("tale.txt").read_text() == "My own ending."


def test_a_story_in_verse_rhymes_from_turn_to_turn():
    alike = 0
    for seed in range(4):
        story = lmrepl.Story(trained("verse"), seed=seed)
        story.add("The moon is on the hill,\nThe stars are out at night,")
        story.add()
        alike += last_words(story.text)[3].endswith(("ight", "ite"))
    assert alike == 4


def test_a_place_is_not_taken_for_the_hero():
    story = lmrepl.Story(trained("starter"), seed=0)
    story.add("It rained in Quirkton.")
    assert not any("Quirkton" in story.add().written for _ in range(4))


def test_a_wanted_name_comes_even_if_its_stand_in_was_typed():
    assert "Zelda" in trained("starter").write("Then she and he ran", contains="Zelda", seed=0).text


def test_the_open_story_never_replaces_the_file_that_is_to_be_read(run):
    Path("tale.txt").write_text("Mine.")
    run("repl", stdin=":story It rained.\n:story --file tale.txt -o tale.txt --force\n", ok=False)
    assert Path("tale.txt").read_text() == "Mine."


def test_prose_with_semicolons_and_notes_that_have_no_stop():
    text = "The cat sat; the dog ran off.\n\nThe dog sat by the cat.\n\na note on the dog\n\n" * 5
    assert (
        lmrepl.train("ngram", lmrepl.corpus_from_text(text, split="prose")).write(seed=0).text.endswith(".")
    )


def test_a_chinese_name_that_the_corpus_lacks():
    assert "王小明" in trained("everyday-zh").write(contains="王小明", seed=0).text


def test_a_model_of_characters_writes_real_words_round_a_guest():
    text = (
        lmrepl.train("ngram", lmrepl.load_corpus("everyday", unit="char"))
        .write(contains="Zelda", seed=0)
        .text
    )
    strange = set(re.findall(r"[a-z']+", text.lower())) - set(trained("everyday").codec.vocabulary.words)
    assert strange == {"zelda"}


def test_a_cached_chat_keeps_its_speakers_on_another_machine(chat, monkeypatch):
    lmrepl.mix([lmrepl.train("ngram", chat)], cache=True).save("./cached.safetensors")
    monkeypatch.setenv("LMREPL_HOME", "elsewhere")
    assert is_own("Bo", lmrepl.load_model("./cached.safetensors").write(speaker="Bo", seed=0).text)


def test_a_speaker_is_refused_for_an_arpa_file(run, chat):
    lmrepl.train("ngram", chat).export("m.arpa")
    assert "speaker" in run("write", "-m", "m.arpa", "-c", chat, "--speaker", "Bo", ok=False).error


def test_learning_from_a_copy_does_not_make_a_model_forget_its_corpus(run, chat):
    run("train", "ngram", chat, "-o", "first")
    Path("copy.txt").write_bytes(Path(chat).read_bytes())
    run("train", "ngram", "copy.txt", "-o", "second")
    Path("copy.txt").unlink()
    assert "not checked" not in run("write", "-m", "first").err


def test_a_script_that_fails_keeps_its_story(run, home):
    run("repl", stdin=":story It rained.\n:bogus\n", ok=False)
    assert next(home.glob("story-*.txt")).read_text().startswith("It rained.")
