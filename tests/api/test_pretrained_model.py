"""Pretrained models in every command, on a tiny one, against its naive reference."""

import itertools
import math
import pickle
import subprocess
import sys
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lmrepl
from lmrepl.commands import opening
from lmrepl.commands.workspace import Workspace
from lmrepl.formats.bundle import Bundle
from lmrepl.ids import Sentences
from lmrepl.models.base import Model
from lmrepl.repl.completion import offer
from lmrepl.tasks.boundaries import corrections
from lmrepl.tokens.subword_codec import _sentence_ends_between as sentence_ends_between
from tests import tiny_pretrained as tiny

CONFIG, TENSORS = tiny.make("gpt2", n_positions=16)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return str(tiny.write(tmp_path_factory.mktemp("models") / "tiny", tiny.files(CONFIG, TENSORS)))


@pytest.fixture(scope="module")
def model(folder):
    return lmrepl.load_model(folder)


@cache
def after(*ids):
    return tiny.reference(CONFIG, TENSORS, [0, *ids])[0]


def ids_of(model, text):
    return model.codec.unit.subwords.encode(text).tolist()


def log10_of(ids, before=()):
    return sum(math.log10(after(*before, *ids[:place])[id]) for place, id in enumerate(ids))


@pytest.mark.parametrize("prefix", ["the cat", "the cat ", "the cat ___"])
def test_next_lists_the_models_own_tokens(model, prefix):
    probs = after(*ids_of(model, "the cat"))
    table = model.next_words(prefix, 5)
    assert [each.prob for each in table] == pytest.approx(sorted(probs)[::-1][:5], rel=1e-4)
    assert table[0].word == model.codec.unit.subwords.show(probs.argmax())
    assert table.context == (tiny.END, "the", " cat")


def test_the_demo_corpus_lends_no_voice(run, folder):
    assert "--voice is for" in run("repl", stdin=f":open {folder}\n:write --voice 1\n", ok=False).error


def test_tokens_are_shown_as_text(run, folder):
    words = [row[0] for row in run("next", "-m", folder, "--top", "0", "the").rows]
    assert len(set(words)) >= tiny.SIZE - 10  # only control characters may look alike
    assert {" cat", "↵", "⟨part:E5⟩"} <= set(words)
    assert not any("Ġ" in word for word in words)
    assert run("tokenize", "-m", folder, "the cat\t学").out == "the ␣cat ⇥ ⟨part:E5⟩ ⟨part:AD⟩ ⟨part:A6⟩\n"


def test_the_context_is_what_has_not_slid_away(model):
    table = model.next_words("the" + " cat" * 17)  # 19 ids, in a window of 16 that drops 8
    assert table.context == (" cat",) * 11
    assert [word.seen for word in table.words] == [False] * 7 + [True] * 11


def test_a_line_is_charged_no_end(run, folder, model):
    lines = ["the cat sat. The dog", "", "  café 学 "]
    scored = run("score", "-m", folder, "--format", "jsonl", stdin="\n".join(lines)).objects
    assert [each["log10"] for each in scored] == pytest.approx(
        [log10_of(ids_of(model, t)) if t else None for t in lines], abs=1e-4
    )
    assert [each["tokens"] for each in scored] == [len(ids_of(model, line)) for line in lines]


def test_words_have_the_boundary_correction(model):
    starts = [id for id in range(tiny.SIZE) if id == 0 or model.codec.unit.subwords.show(id)[0].isspace()]
    ids, corrected, plain = [], [], []
    for word in ("the", " cats,", "  sat", " 学"):
        own = ids_of(model, word)
        before = after(*ids)[starts].sum() if ids else 1 - after()[starts].sum()
        plain.append(log10_of(own, ids))
        ids += own
        corrected.append(plain[-1] + math.log10(after(*ids)[starts].sum() / before))
    for expected, correction in ((corrected, True), (plain, False)):
        lines = ["the cats,  sat 学  "] * 2
        for score in model.score_lines(lines, align="spaces", boundary_correction=correction):
            assert [word.word for word in score.words] == ["the", "cats,", "sat", "学"]
            assert [word.log10 for word in score.words] == pytest.approx(expected, abs=1e-4)


def test_a_corrected_word_is_the_sum_over_every_text_that_has_it():
    """Four tokens, of which the last two begin a word, and a random table for every context."""
    begins_word, random = np.array([False, False, True, True]), np.random.default_rng(0)
    table = cache(lambda context: random.dirichlet(np.ones(4)))
    texts = {
        text: math.prod(table(text[:place])[id] for place, id in enumerate(text))
        for text in itertools.product(range(4), repeat=6)
    }

    def words_of(text):
        cuts = [0, *(place for place in range(1, len(text)) if begins_word[text[place]]), len(text)]
        return [text[start:stop] for start, stop in itertools.pairwise(cuts)]

    def mass(words):
        """Of the texts that open with these whole words, and with no space."""
        fitting = (text for text in texts if words_of(text)[: len(words)] == words)
        return sum(texts[text] for text in fitting if not begins_word[text[0]])

    words = [(0, 1), (2,), (3, 0)]
    text = sum(words, ())
    boundary = np.log10([table(text[:place])[begins_word].sum() for place in range(len(text) + 1)])
    tokens = np.log10([table(text[:place])[id] for place, id in enumerate(text)])
    positions = np.arange(1, 6)
    firsts, lasts = np.isin(positions, [1, 3, 4]), np.isin(positions, [2, 3, 5])
    added = corrections(np.array([3, *text]), begins_word, boundary, positions, firsts, lasts)
    expected = [mass(words[: count + 1]) / mass(words[:count]) for count in range(3)]
    assert 10 ** np.add.reduceat(tokens + added, [0, 2, 3]) == pytest.approx(expected)


def test_any_kind_of_model_knows_the_chance_of_a_boundary(small_model):
    model = small_model("rnn").bundle.model
    members = np.arange(model.size) % 2 == 0
    rows = [[1, 3, 4], [1, 5]]
    states = (
        model.read(model.start(1), np.array(row[1:n], int)) for row in rows for n in range(1, len(row) + 1)
    )
    expected = [model.predict(state)[0, members].sum() for state in states]
    assert 10 ** Model.log_probs_and_next_in(model, Sentences.from_rows(rows), members)[1] == pytest.approx(
        expected, rel=1e-4
    )


def test_entropy_and_rank_are_those_before_a_words_first_token(model):
    word = model.score("the cats", align="spaces", entropy=True).words[1]
    probs, own = after(*ids_of(model, "the")), ids_of(model, " cats")[0]
    assert word.entropy == pytest.approx(-(probs * np.log2(probs)).sum(), abs=1e-3)
    assert word.rank == 1 + (probs > probs[own]).sum()


@settings(max_examples=25)
@given(st.text("the ca\t\né学🙂.", max_size=20))
def test_any_text_comes_back_and_its_words_are_counted(model, text):
    codec = model.codec
    assert codec.write([ids_of(model, text)]).text == text
    assert codec.count_words(codec.encode_lines([text, text])[0]).sum() == 2 * len(text.split())
    assert all(each.text.startswith(text) for each in model.suggest(text).candidates)


def test_a_half_typed_word_is_finished_by_the_tokens_that_fit(model):
    probs, names = after(*ids_of(model, "the")), model.codec.vocabulary.words
    for typed in (" ca", " "):
        fitting = sorted((probs[id] for id, name in enumerate(names) if name.startswith(typed)), reverse=True)
        found = model.suggest("the" + typed).candidates
        assert [each.prob for each in found] == pytest.approx(fitting[:5], rel=1e-4)
    assert all(each.text.startswith("the ca") for each in model.complete("the ca", 3))


class Reciter(Model):
    """After n tokens, the next of a fixed text has probability 0.9."""

    size, reach, log_probs, explain, pack = tiny.SIZE, None, None, None, None
    describe = None

    def __init__(self, ids):
        self.ids = np.array([*ids, *[0] * 10])

    def start(self, n, start_id=0):
        return np.zeros(n, int)

    def advance(self, state, ids):
        return state + 1

    def predict(self, state):
        probs = np.full((len(state), self.size), 0.1 / (self.size - 1), np.float32)
        probs[np.arange(len(state)), self.ids[state]] = 0.9
        return probs


def reciting(model, text):
    return lmrepl.LanguageModel(Bundle(model.codec, Reciter(ids_of(model, text))), "reciter")


def test_a_piece_is_finished_while_its_word_is_likelier_to_go_on(model):
    reciter = reciting(model, "the cats, 学生")
    rows = [reciter.next_words(prefix, 1, endings=True)[0] for prefix in ("the", "the cat", "the cats, ")]
    assert [(row.spelling, row.ending) for row in rows] == [("cat", "s"), ("…s", ""), ("␣", "")]
    assert reciting(model, "学生").next_words("", 1, endings=True)[0].ending == " 学"
    assert reciter.suggest("the c").candidates[0].text == "the cats"


def test_a_sample_ends_with_its_sentence_and_a_completion_with_its_line(model):
    reciter = reciting(model, "Mr. Cat sat. On the\nmat. So")
    texts = [reciter.sample("Mr.", temperature=0, sentences=count).text for count in (1, 2, 3)]
    assert texts == ["Mr. Cat sat.", "Mr. Cat sat. On the", "Mr. Cat sat. On the\nmat."]
    assert reciter.propose("Mr. Cat sat. On ") == reciter.complete("Mr. Cat sat. On ")[0].text == texts[1]


@pytest.mark.parametrize(
    ("text", "piece", "ends"),
    [
        ("He left.", " She", True),
        ('He said "Go!"', " Then", True),
        ("A heading", "\n", True),
        ("他走了。", "她", True),
        ("He met Mr.", " Holmes", False),
        ("It cost 3.", "50", False),
        ('He said "Go.', '"', False),
        ("He left. She", " came", False),
    ],
)
def test_where_a_sentence_ends(text, piece, ends):
    assert sentence_ends_between(text, piece) == ends


def test_samples_are_the_models_own(model):
    names = model.codec.vocabulary.words
    for sample in model.samples("the cat ", 3, seed=0, max_words=10):
        ids = list(map(names.index, sample.new_tokens))
        assert sample.log10 == pytest.approx(log10_of(ids, ids_of(model, "the cat")), abs=1e-3)
        assert sample.text.startswith("the cat")
        assert max(ids) < model.codec.unit.subwords.known


def test_explain_gives_attention_and_influence(run, folder, model):
    *ids, word = ids_of(model, "the cat sat on")
    attention = tiny.reference(CONFIG, TENSORS, [0, *ids])[1]
    for flags, expected in (((), attention.mean((0, 1))), (("--layer", "2", "--head", "3"), attention[1, 2])):
        [result] = run("explain", "-m", folder, "--format", "jsonl", *flags, "the cat sat on").objects
        assert [each["word"] for each in result["attention"]] == [tiny.END, "the", " cat", " sat"]
        assert [each["weight"] for each in result["attention"]] == pytest.approx(expected, abs=1e-5)
    drops = [math.log2(after(*ids)[word] / after(*ids[:i], *ids[i + 1 :])[word]) for i in range(3)]
    assert [each["bits"] for each in result["influence"]] == pytest.approx(drops, abs=1e-3)
    shown = run("explain", "-m", folder, "--format", "table", "the cat sat on").out
    assert f"The start token has {attention.mean((0, 1))[0]:.0%}" in shown
    assert "Attention is not influence" in shown


def test_lines_are_chosen_by_their_scores(model):
    lines = ["the cat sat", "the dog", "sat the mat"]
    totals = {line: log10_of(ids_of(model, line)) for line in lines}
    perplexity = {line: 10 ** (-totals[line] / len(ids_of(model, line))) for line in lines}
    best, second, _ = by_fluency = sorted(lines, key=perplexity.get)
    assert [each.text for each in model.rank(lines)] == by_fluency
    assert list(model.filter(lines, max_perplexity=(perplexity[best] + perplexity[second]) / 2)) == [best]
    assert model.pairs([(max(lines, key=totals.get), min(lines, key=totals.get))]).accuracy == 1


def test_similar_takes_the_word_as_it_stands_in_running_text(model):
    vectors = TENSORS["wte.weight"][: model.codec.unit.subwords.known]
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = vectors[1:] @ vectors[ids_of(model, " cat")[0]]
    assert [each.cosine for each in model.similar("cat", 3)] == pytest.approx(sorted(cosines)[::-1][1:4])


def test_it_stands_beside_an_ngram_in_the_repl(run, folder):
    script = f":load students\n:open {folder}\n:compare --top 1 the students opened their\n:info\n"
    result = run("repl", stdin=script)
    assert "Opened tiny (pretrained 2-layer transformer)" in result.err
    assert "tiny" in [row[0] for row in result.rows]
    assert ["family", "GPT-2"] in result.rows


def test_it_can_be_pickled(model):
    assert pickle.loads(pickle.dumps(model)).score("the cat") == model.score("the cat")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("export -m {} -o x.arpa", "only n-grams"),
        ("export -m {} -o x.safetensors", "its own files"),
        ("count -m {} the", "holds no counts"),
        ("mix -m {} -m {} -o x", "subwords of its own"),
        ("train rnn students --resume {} -o x", "subwords of its own"),
        ("train ngram students --vocabulary {} -o x", "subwords of its own"),
        ("score -m {} --no-start the", "leave out --no-start"),
        ("score -m {} --no-boundary-correction the", "add --align spaces"),
        ("sample -m {} --novel", "does not apply"),
        ("explain -m {} --layer 3 the cat", "from 1 to 2"),
        ("explain -c students --head 1 the students", "Only a transformer"),
        ("next -m gpt2 the", "did you mean hf:gpt2?"),
    ],
)
def test_what_cannot_apply_says_why(run, folder, args, message):
    assert message in run(*(arg.format(folder) for arg in args.split()), ok=False).error


def test_an_ngram_command_imports_nothing_for_pretrained_models():
    program = (
        "import re, sys; from lmrepl import load_model, train; train('ngram', 'students').save('m');"
        "load_model('m').next_words('the');"
        "print([m for m in sys.modules if re.search('tokenizers|hub|transformer|subword', m)])"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"


def test_bits_per_byte_puts_every_kind_on_one_scale(run, folder, model):
    Path("test.txt").write_text("the café\n\nthe cat sat\n", "utf-8")  # 22 bytes, without the blank line
    run("train", "ngram", "test.txt", "--unit", "char", "--keep-case", "-o", "letters")
    run("train", "ngram", "students", "-o", "words")
    command = "eval", "-m", folder, "-m", "letters", "-m", "words", "--accuracy", "test.txt"
    results = run(*command, "--format", "jsonl").objects
    total = log10_of(ids_of(model, "the café\n\nthe cat sat"))
    assert results[0]["log10"] == pytest.approx(total, abs=1e-4)
    for each in results:
        assert each["bits_per_byte"] == pytest.approx(-each["log10"] * math.log2(10) / 22)
    assert [each["incomparable"] for each in results] == [[], [], ["lower-casing", "unknown words"]]
    assert "* flattered by lower-casing and unknown words" in run(*command, "--format", "table").out
    heading, own, *_ = run(*command, "--header").rows
    assert (heading[-3:], own[-3]) == (["keystrokes_saved", "bits_per_byte", "incomparable"], "")


def test_held_out_text_is_measured_in_the_same_bytes(model):
    text = "A dog sat.\nA cat sat.\nThe cat sat, too.\nThe dog sat.\n"
    training, held_out = lmrepl.corpus_from_text(text, split="lines").hold_out(0.5)
    own, counted = model.evaluate(held_out), lmrepl.train("ngram", training).evaluate(held_out)
    assert own.log10 == pytest.approx(model.score("The cat sat, too.\nThe dog sat.").log10)
    for result in (own, counted):
        assert result.bits_per_byte == pytest.approx(-result.log10 * math.log2(10) / 31)


@pytest.mark.parametrize("agrees", [True, False])
def test_the_prompt_says_the_size_and_asks_before_a_download(monkeypatch, agrees):
    asked, opened = [], []
    monkeypatch.setattr("lmrepl.formats.pretrained.download_size", lambda name: 354_000_000)
    monkeypatch.setattr(opening, "load_model", lambda name, **how: opened.append(name) or Mock())
    monkeypatch.setattr("click.confirm", lambda question, **how: asked.append(question) or agrees)
    with nullcontext() if agrees else pytest.raises(lmrepl.LmreplError, match="not downloaded"):
        opening.open_by_name(Workspace(interactive=True), "hf:distilgpt2")
    assert "354 MB" in asked[0]
    assert opened == (["hf:distilgpt2"] if agrees else [])


def test_the_short_names_are_completed():
    assert [each.line for each in offer(Workspace(), ":open hf:d").choices] == [":open hf:distilgpt2 "]
