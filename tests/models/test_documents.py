"""Models whose context runs across sentences."""

import math
import random
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import lmrepl
from lmrepl.ids import END, NO_START, START, Sentences
from lmrepl.models.documents import openings
from lmrepl.models.neural.training.text import hold_out, in_fragments, in_pieces
from lmrepl.models.ngram.counts import count_ngrams
from tests.conftest import RECIPES

TEXT = "The cat sat. It slept. The dog ran.\n\nIt barked. The cat ran.\n\nThe dog sat. It was odd"
SOUNDS = {"dog": "barked", "cat": "purred", "cow": "mooed"}


def prose(text=TEXT):
    return lmrepl.corpus_from_text(text, split="prose")


@cache
def trained(name):
    kind, options = RECIPES[name]
    return lmrepl.train(kind, prose(), context="document", **options)


@pytest.mark.parametrize("name", RECIPES)
def test_tables_sum_to_one_and_agree_with_scores_after_saving(name):
    model = lmrepl.load_model(trained(name).save("m"))
    words = ["The", " cat", " sat", ".", "", " It", " slept", ".", ""]
    tokens = [word.strip().lower() or "</s>" for word in words]
    for place, scored in enumerate(model.score("".join(words)).words):
        prefix = "".join(words[:place]) + (" " if words[place] else "")
        table = {row.word: row.prob for row in model.next_words(prefix, 0)}
        assert sum(table.values()) == pytest.approx(1, abs=1e-4)
        assert math.log10(table[tokens[place]]) == pytest.approx(scored.log10, abs=1e-4)


@pytest.mark.parametrize("name", [name for name, (kind, _) in RECIPES.items() if kind == "ngram"])
def test_the_context_that_ends_the_corpus_has_a_sound_table(name):
    kind, options = RECIPES[name]
    model = lmrepl.train(kind, prose(), context="document", **options)
    total = sum(row.prob for row in model.next_words("It was odd\n\n", 0))
    assert total == pytest.approx(0 if name == "mle" else 1, abs=1e-4)


def test_ngrams_are_counted_across_sentences_but_not_documents():
    rng = random.Random(0)
    rows = [[START, *rng.choices([0, END, 3, 4, 5], k=rng.randint(1, 60)), END] for _ in range(4)]
    text = Sentences.from_rows(rows)
    places = openings(text, [END])
    expected = Counter(
        tuple(row[at : at + n]) for row in rows for n in range(1, 5) for at in range(len(row) - n + 1)
    )
    for row in rows:
        for rest in ([START, *row[at + 1 :]] for at in range(len(row) - 1) if row[at] == END):
            expected.update(tuple(rest[:n]) for n in range(1, min(len(rest), 4) + 1))
    counted = count_ngrams(text, 6, 4, places)
    for order, counts in enumerate(counted.counts[1:], 2):
        ngrams = counted.trie.spell_out(order, np.arange(len(counts)))
        found = dict(zip(map(tuple, ngrams.tolist()), counts.tolist(), strict=True))
        assert found == {ngram: count for ngram, count in expected.items() if len(ngram) == order}
        assert (counted.trie.spell_out(order - 1, counted.suffixes[order - 1]) == ngrams[:, 1:]).all()


def test_one_document_teaches_how_sentences_begin():
    table = {row.word: row.prob for row in trained("mle").next_words("")}
    assert table == pytest.approx({"the": 4 / 7, "it": 3 / 7})


def test_eval_counts_the_tokens_and_sentences_of_a_sentence_model():
    by_sentence = lmrepl.train("ngram", prose()).evaluate(prose(), accuracy=True)
    whole = trained("lstm").evaluate(prose(), accuracy=True)
    assert (whole.tokens, whole.sentences) == (by_sentence.tokens, by_sentence.sentences) == (32, 7)


def test_a_long_document_is_scored_as_if_read_a_token_at_a_time(monkeypatch):
    monkeypatch.setattr("lmrepl.models.neural.recurrent._POSITIONS_AT_ONCE", 5)
    model = trained("lstm").bundle.model
    text, state, expected = prose().encode_for(trained("lstm").codec), model.start(1), [0]
    for id in text.ids[1:]:
        expected.append(np.log10(model.predict(state)[0, id]))
        state = model.advance(state, np.array([id]))
    np.testing.assert_allclose(model.log_probs(text), expected, atol=1e-5)


def test_a_key_press_reads_only_what_is_new(monkeypatch):
    model, story = trained("lstm"), "The cat sat. It slept. " * 200
    model.suggest(story)
    read, lengths = model.bundle.model.read, []
    monkeypatch.setattr(
        model.bundle.model, "read", lambda state, ids: lengths.append(len(ids)) or read(state, ids)
    )
    model.suggest(story + "The dog ")
    assert sum(lengths) == 2


def test_an_lstm_remembers_the_animal_and_explain_points_at_it():
    rng = random.Random(0)
    animals = rng.choices(list(SOUNDS), k=300)
    stories = (f"I met a {animal} on the road. It was late. Then it {SOUNDS[animal]}." for animal in animals)
    model = lmrepl.train("lstm", prose("\n\n".join(stories)), context="document", epochs=15, threads=1)
    for animal, sound in SOUNDS.items():
        prefix = f"I met a {animal} on the road. It was late. Then it"
        best = model.next_words(prefix)[0]
        assert (best.word, best.prob > 0.8) == (sound, True)
        assert max(model.explain(f"{prefix} {sound}").influence, key=lambda each: each.bits).word == animal


def test_unbroken_stretches_are_held_out_and_no_prediction_is_lost():
    ids = np.where(np.arange(100_001) % 10, np.arange(100_001) % 7 + 3, END).astype(np.int32)
    ids[0] = START
    text = Sentences(ids, np.array([0, len(ids)]))
    train, valid = hold_out(text, [END])
    assert (len(train), valid.lengths.tolist()) == (11, [401] * 10)
    rows = [part.row(n)[1:] for n in range(11) for part in (train, valid) if n < len(part)]
    assert np.array_equal(np.concatenate(rows), ids[1:])
    pieces, fragments = in_pieces(text, [END], np.random.default_rng(0)), in_fragments(text)
    for cut in (pieces, fragments):
        assert np.array_equal(cut.ids[~cut.is_start], ids[1:])
    assert len(pieces) == 200
    assert (pieces.ids[pieces.starts[1:] - 1] == END).all()
    assert fragments.ids[fragments.starts].tolist() == [START] + [NO_START] * 49


def test_sampling_goes_on_across_sentences_and_paragraphs():
    text = "A dog ran. It barked.\n\nThe cat sat. She slept."
    model = lmrepl.train("ngram", prose(text), context="document", order=4, smoothing="mle")
    sample = model.sample("A dog ran. ", sentences=3, seed=0)
    assert (sample.text, sample.log10) == (text, 0)
    assert model.complete("A dog ran. It b")[0].text == "A dog ran. It barked."
    assert model.explain("A dog ran. It").sources[0].text.startswith("A dog ran. It barked.")


@pytest.mark.parametrize(("unit", "order"), [("word", 5), ("char", 9)])
def test_a_scene_comes_back_with_its_lines(unit, order):
    scene = "ANN:\nCome here.\n\nBOB:\nNot today."
    corpus = lmrepl.corpus_from_text(scene, unit=unit, keep_case=True, keep_lines=True)
    model = lmrepl.train("ngram", corpus, order=order, smoothing="mle")
    assert model.sample("ANN:\n", sentences=3, seed=0).text == scene


def test_counts_cross_sentences_with_or_without_the_corpus(run):
    Path("t.txt").write_text(TEXT)
    run("train", "ngram", "t.txt", "--split", "prose", "--context", "document", "-o", "m")
    for corpus in ((), ("-c", "t.txt")):
        result = run("count", "-m", "m", *corpus, "sat. It")
        assert ". </s> it\t2" in result.out
        assert "not the text" not in result.err
    assert "across sentences" in run("export", "-m", "m", "-o", "m.arpa", ok=False).error


def test_resuming_keeps_documents_and_can_bring_them():
    options = RECIPES["lstm"][1]
    assert lmrepl.train("lstm", prose(), resume=trained("lstm"), **options).codec.breaks
    with pytest.raises(lmrepl.OptionError, match="--resume keeps"):
        lmrepl.train("lstm", prose(), resume=trained("lstm"), context="sentence")
    by_sentence = lmrepl.train("lstm", prose(), **options)
    resumed = lmrepl.train("lstm", prose(), resume=by_sentence, context="document", **options)
    assert resumed.next_words("The cat sat. It").context[-3:] == (".", "</s>", "it")


@pytest.mark.parametrize(
    ("flags", "message"), [(("--context", "sentence"), "implies"), (("--split", "prose"), "stays whole")]
)
def test_what_contradicts_keep_lines_is_refused(run, flags, message):
    Path("t.txt").write_text(TEXT)
    assert message in run("train", "ngram", "t.txt", "--keep-lines", *flags, "-o", "m", ok=False).error


@pytest.mark.parametrize(
    ("kind", "split", "context"),
    [("lstm", "prose", "document"), ("ngram", "prose", "sentence"), ("lstm", "lines", "sentence")],
)
def test_only_a_network_on_prose_has_documents_by_default(run, kind, split, context):
    Path("t.txt").write_text("A cat\nA dog\nA cow")
    options = {"epochs": 1} if kind == "lstm" else {}
    run("train", kind, "t.txt", "--split", split, "-o", "m", *(["--epochs", 1] if options else []))
    in_python = lmrepl.train(kind, lmrepl.load_corpus("t.txt", split=split), **options)
    for model in (in_python, lmrepl.load_model("m")):
        assert model.info().text_options["context"] == context


def test_the_screen_shows_line_ends_and_the_context_across_them(run):
    Path("t.txt").write_text("ANN:\nCome here.\n\nBOB:\nNot today.\n")
    run(
        "train",
        "ngram",
        "t.txt",
        "--keep-lines",
        "--keep-case",
        "--smoothing",
        "mle",
        "--order",
        4,
        "-o",
        "m",
    )
    shown = run("sample", "-m", "m", "ANN:", "--sentences", 3, "--format", "table").out
    assert [line.strip() for line in shown.splitlines()[:4]] == ["ANN:", "Come here.", "", "BOB:"]
    assert "ANN : </s>" in run("score", "-m", "m", "ANN: </s> Come here.", "--format", "table").out
