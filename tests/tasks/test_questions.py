"""complete, explain, count and accuracy."""

import itertools
import math

import pytest

import lmrepl

SEARCHES = "new york / new york / new york times / new year / newt facts / don't stop"


def test_beam_search_finds_what_trying_everything_finds(small_model):
    model = small_model("kneser-ney")
    words = [item.word for item in model.next_words("", 0) if item.word not in ("<unk>", "</s>")]
    phrases = [" ".join(each) for n in range(3) for each in itertools.product(words, repeat=n)]
    given = model.score("the", end=False).log10
    scores = sorted(model.score(f"the {each}", end=len(each.split()) < 2).log10 - given for each in phrases)
    found = model.complete("the ", top=5, max_words=2)
    assert [each.log10 for each in found] == pytest.approx(scores[::-1][:5], abs=1e-4)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("New Yo", ["New York", "New York times"]),
        ("newt", ["newt facts"]),
        ("don'", ["don't stop"]),
        ("qq", []),
    ],
)
def test_a_half_typed_word_is_finished_as_typed(ngram, typed, expected):
    assert [each.text for each in ngram(SEARCHES, smoothing="mle").complete(typed)] == expected


def test_suggestions_narrow_and_mark_unknown_words(ngram):
    found = ngram(SEARCHES).suggest("zzz new ye")
    assert [(each.word, each.text) for each in found.candidates] == [("year", "zzz new year")]
    assert (found.half_typed, found.unknown) == ("ye", ((0, 3),))
    assert ngram(SEARCHES).propose("newt ") == "newt facts"


def test_typing_reads_only_the_new_word(small_model, monkeypatch):
    model = lmrepl.load_model(small_model("lstm").save("m"))
    network, calls = model.bundle.model, []
    read = network.read
    monkeypatch.setattr(network, "read", lambda state, ids: calls.extend(ids) or read(state, ids))
    model.next_words("the cat sat on")
    calls.clear()
    assert model.next_words("the cat saw").next == small_model("lstm").next_words("the cat saw").next
    assert len(calls) == 1


def test_the_students_example():
    model = lmrepl.train("ngram", "students", order=4, smoothing="mle")
    prefix = "as the proctor started the clock, the students opened their"
    table = {item.word: (item.prob, item.count) for item in model.next_words(prefix)}
    assert (table["books"], table["exams"]) == ((pytest.approx(0.4), 400), (pytest.approx(0.1), 100))
    explanation = model.explain(f"{prefix} books")
    [step] = explanation.steps
    assert (step.context, step.count, step.context_count) == (("students", "opened", "their"), 400, 1000)
    assert {each.text[each.start : each.end] for each in explanation.sources} == {
        "students opened their books"
    }
    assert not model.next_words("the pupils opened their")


@pytest.mark.parametrize("name", ["window", "lstm"])
def test_influence_is_the_drop_when_a_word_is_unknown(small_model, name):
    model, words = small_model(name), ["a", "dog", "saw", "the", "cat"]

    def bits(tokens):
        return model.score(" ".join(tokens), end=False).words[-1].log10 * math.log2(10)

    expected = [bits(words) - bits([*words[:i], "<unk>", *words[i + 1 :]]) for i in range(4)]
    influence = model.explain(" ".join(words)).influence
    assert [each.word for each in influence] == words[:-1]
    assert [each.bits for each in influence] == pytest.approx(expected, abs=1e-4)


def test_counts_come_from_the_corpus_or_stop_at_the_order(ngram):
    model = ngram("a b c / a b / b c <unk>", order=2)
    expected = {
        "a": 2,
        "b": 3,
        "c": 2,
        "z": 0,
        "a b": 2,
        "b c": 2,
        "c z": 0,
        "a b c": 1,
        "b c z": 0,
        "a b c z": 0,
    }
    assert {" ".join(each.ngram): each.count for each in model.count("A b c z")} == expected
    del expected["a b c"]
    alone = lmrepl.load_model(model.save("m"))
    assert {" ".join(each.ngram): each.count for each in alone.count("A b c z")} == expected


def test_corpus_info_on_paper():
    info = lmrepl.corpus_info(lmrepl.corpus_from_text("a b\na b\na c", split="lines"))
    assert (info.sentences, info.words, info.vocabulary) == (3, 6, 5)
    # Bigrams: <s> a 3, a b 2, b </s> 2, a c 1, c </s> 1.
    assert [(each.distinct, each.seen_once) for each in info.orders[:2]] == [(3, 1 / 3), (5, 2 / 5)]
    assert [(each.ngram, each.count) for each in info.orders[1].commonest] == [
        (("a", "b"), 2),
        (("a", "c"), 1),
    ]


def test_accuracy_on_paper(ngram):
    counts = {"ant": 6, "bee": 5, "cat": 4, "cow": 3, "cub": 2, "cur": 1}
    model = ngram(" ".join(word for word, n in counts.items() for _ in range(n)), order=1, smoothing="mle")
    result = model.evaluate(lmrepl.corpus_from_text("ant cow cur zebra"), accuracy=True)
    # Of five predictions, ant is first and cow fourth. Three suggestions hold ant at once, cow after
    # "c" and cur after "cu"; zebra is typed in full.
    assert (result.top1, result.top5) == (1 / 5, 2 / 5)
    assert result.keystrokes_saved == (3 + 2 + 1) / (4 + 4 + 4 + 6)
