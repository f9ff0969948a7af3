"""Fine-tuning tiny models, with a test for each pitfall that other libraries' users have met."""

import json
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import lmrepl
from lmrepl import limits
from lmrepl.errors import LimitError, ModelFileError, OptionError, TrainingInterrupted
from lmrepl.models.tuning import tune
from tests import tiny_pretrained as tiny
from tests.formats.make_reference import model_files

LINE = "The dog sat by the cat."
FAST = {"learning_rate": 0.03, "epochs": 2}


def prose(sentences, seed=0):
    pick = random.Random(seed).choice
    nouns = ["cat", "dog", "mat", "café"]
    return "".join(
        f"The {pick(nouns)} sat {pick(['on', 'by'])} the {pick(nouns)}.\n" for _ in range(sentences)
    )


@pytest.fixture(autouse=True)
def files():
    Path("book.txt").write_text(prose(120), "utf-8")
    tiny.write(Path("base"), model_files("gpt2"))


@pytest.fixture
def documents_learnt(monkeypatch):
    """The ids of each text that fine-tuning is given."""
    seen, cut = [], tune.in_pieces
    monkeypatch.setattr(tune, "in_pieces", lambda text, *rest: seen.append(text) or cut(text, *rest))
    return seen


@pytest.mark.parametrize("name", ["gpt2", "gpt_neox", "llama3", "qwen2", "qwen3", "gemma3"])
def test_every_family_learns_and_opens_again_as_it_was(name):
    base = lmrepl.load_model(tiny.write(Path(name), model_files(name)))
    before = base.score(LINE).log10
    tuned = lmrepl.train(base, "book.txt", **FAST)
    again = lmrepl.load_model(tuned.save("./tuned"))
    assert base.score(LINE).log10 == before < tuned.score(LINE).log10 - 1
    assert again.score(LINE).log10 == pytest.approx(tuned.score(LINE).log10, abs=1e-4)
    assert again.info().history == tuned.info().history and again.corpus_names == ["book"]
    assert again.info().history[-1].valid_perplexity < again.info().settings["perplexity_before"]
    assert again.bundle.model.architecture == base.bundle.model.architecture  # tied embeddings stay tied


@pytest.mark.parametrize("family", ["gpt2", "llama", "gpt_neox"])
def test_the_folder_is_float32_in_the_published_layout_though_the_base_was_bfloat16(family):
    config, tensors = tiny.make(family, torch_dtype="bfloat16")
    tuned = lmrepl.train(tiny.write(Path(family), tiny.files(config, tensors, "BF16")), "book.txt", **FAST)
    folder = tuned.save("./tuned")
    stored = {
        name.removeprefix("transformer."): array
        for name, array in load_file(folder / "model.safetensors").items()
    }
    config = json.loads((folder / "config.json").read_text())
    assert stored.keys() == tensors.keys() and config["dtype"] == "float32" and "torch_dtype" not in config
    assert any((array.view(np.uint32) & 0xFFFF).any() for array in stored.values())
    model, ids = tuned.bundle.model, [0, 17, 250, 3]
    probs = model.predict(model.read(model.start(1), np.array(ids[1:])))[0]
    np.testing.assert_allclose(probs, tiny.reference(config, stored, ids)[0], rtol=1e-3)


def test_each_document_has_one_start_token_and_one_end_and_is_exactly_as_typed(documents_learnt):
    texts = ["the CAT sat ,on the Mat.", "A  dog sat."]
    for number, text in enumerate(texts):
        Path(f"{number}.txt").write_text(text)
    tuned = lmrepl.train("./base", lmrepl.load_corpus("0.txt", "1.txt"))
    (documents,), encode = documents_learnt, tuned.opened.subwords.encode
    assert [documents.row(row).tolist() for row in (0, 1)] == [[0, *encode(text), 0] for text in texts]


def test_a_text_shorter_than_a_window_is_learnt():
    tuned = lmrepl.train("./base", lmrepl.corpus_from_text("Hi"), learning_rate=0.03, epochs=5)
    assert tuned.score("Hi").log10 > lmrepl.load_model("./base").score("Hi").log10
    assert tuned.info().history[-1].valid_perplexity is None


def test_a_small_text_gets_few_passes_and_keeps_its_best_weights_and_not_its_last():
    assert len(lmrepl.train("./base", "book.txt").info().history) == 2
    Path("few.txt").write_text(prose(3))
    Path("other.txt").write_text("A dog and the cat sat in a mat.")
    tuned = lmrepl.train("./base", "few.txt", valid="other.txt", epochs=25, learning_rate=0.1)
    perplexities = [epoch.valid_perplexity for epoch in tuned.info().history]
    assert min(perplexities) < 0.9 * perplexities[-1]
    ended = tuned.score("A dog and the cat sat in a mat.<|endoftext|>")
    assert ended.perplexity == pytest.approx(min(perplexities), rel=1e-3)


def test_held_out_text_is_not_learnt(documents_learnt):
    Path("book.txt").write_text(prose(50) + "Zebra zebra.\n" * 50)
    whole = lmrepl.load_corpus("book.txt")
    lmrepl.train("./base", whole.hold_out(0.5)[0], epochs=1).save("tuned")
    tuned = lmrepl.load_model("tuned")
    assert "Z" not in tuned.opened.subwords.decode(documents_learnt[0].ids)
    assert tuned.find_corpus() and tuned.sentences_learnt(whole) == 50 and not tuned.attach(whole)


def test_ctrl_c_keeps_what_was_learnt_and_a_seed_gives_it_again():
    def interrupt(progress):
        if progress.finished:
            raise KeyboardInterrupt

    scores = []
    for _ in range(2):
        with pytest.raises(TrainingInterrupted) as caught:
            lmrepl.train("./base", "book.txt", **FAST, on_progress=interrupt)
        scores.append(pickle.loads(pickle.dumps(caught.value.model)).score(LINE).log10)
    assert scores[0] == scores[1] > lmrepl.load_model("./base").score(LINE).log10


def test_too_little_memory_is_refused_before_any_work(monkeypatch):
    base = lmrepl.load_model("./base")
    monkeypatch.setattr(limits, "_SMALL_JOB_BYTES", 0)
    monkeypatch.setattr(limits, "available_memory", lambda: 1_000_000)
    with pytest.raises(LimitError, match="Fine-tuning base needs"):
        lmrepl.train(base, lmrepl.corpus_from_text("Hi"))


def test_in_the_shell_it_is_listed_compared_and_trained_further(run):
    trained = run("train", "./base", "book.txt", "-o", "cats", "--learning-rate", 0.03)
    assert (
        trained.err.index("a minute or less") < trained.err.index("Before: ") < trained.err.index("epoch 1")
    )
    assert [each["name"] for each in run("models", "--format", "jsonl").objects] == ["cats"]
    Path("more.txt").write_text(prose(60, seed=1), "utf-8")
    base, cats = run("eval", "-m", "./base", "-m", "cats", "more.txt", "--format", "jsonl").objects
    assert cats["perplexity"] < base["perplexity"]
    run("train", "cats", "more.txt", "-o", "more")
    assert lmrepl.load_model("more").corpus_names == ["book", "more"]
    assert lmrepl.load_model("more").find_corpus()
    assert "is not the text that" in run("sample", "-m", "more", "-c", "students", "--max-words", 1).err
    for base, target in (("cats", "cats"), ("./base", "./base")):
        assert "is an input" in run("train", base, "more.txt", "-o", target, ok=False).err


def test_at_the_prompt_the_base_stays_open_beside_it(run):
    lines = [
        ":load book.txt --holdout 0.1",
        ":train ./base",
        ":train ./base",
        ":models --format jsonl",
        ":eval",
    ]
    listed = run("repl", stdin="\n".join(lines)).out
    assert listed.count('"name": "base"') == 1 and listed.count("fine-tuned") == 2


def test_a_chat_is_learnt_by_first_names_and_keeps_its_speakers(documents_learnt):
    people = ["Ann Lee", "Bo Diaz"] * 10
    Path("chat.txt").write_text(
        "".join(f"3/4/24, 10:{10 + n} - {who}: ok cat {n}\n" for n, who in enumerate(people))
    )
    folder = lmrepl.train("./base", "chat.txt", epochs=1).save("./bot")
    bot = lmrepl.load_model(folder)
    assert "Ann: ok cat 0\nBo: ok cat 1\n" in bot.opened.subwords.decode(documents_learnt[0].ids)
    assert bot.bundle.form.names == ("Ann", "Bo")
    assert not any(b"Diaz" in path.read_bytes() for path in folder.iterdir())


def test_a_damaged_folder_is_refused():
    weights = lmrepl.train("./base", "book.txt", epochs=1).save("./tuned") / "model.safetensors"
    content = weights.read_bytes()
    weights.write_bytes(content[:-4] + bytes([content[-4] ^ 1]) + content[-3:])
    with pytest.raises(ModelFileError, match="has changed since it was saved"):
        lmrepl.load_model("./tuned")


@pytest.mark.parametrize(
    "flag",
    [
        "--layers 3",
        "--order 2",
        "--min-count 2",
        "--context sentence",
        "--keep-text",
        "--unit char",
        "--resume x",
    ],
)
def test_a_flag_that_would_do_nothing_is_refused(run, flag):
    refused = run("train", "./base", "book.txt", "-o", "m", *flag.split(), ok=False)
    assert f"{flag.split()[0]} does not apply to fine-tuning" in refused.err


def test_what_is_no_pretrained_model_gets_a_hint(run):
    for typed, hint in {
        "openai-community/gpt2": "did you mean hf:openai-community/gpt2?",
        "https://huggingface.co/Qwen/Qwen2.5-0.5B/tree/main": "did you mean hf:Qwen/Qwen2.5-0.5B?",
        "base/model.safetensors": "name its folder",
        "base/missing": "check the path",
    }.items():
        assert hint in run("next", "-m", typed, "the", ok=False).err
    lmrepl.train("ngram", "book.txt").save("counts")
    for kind, hint in {
        "smollm2": "hf:smollm2\\?",
        "ltsm": "choose ngram",
        "counts": "not pretrained",
    }.items():
        with pytest.raises(OptionError, match=hint):
            lmrepl.train(kind, "book.txt")
