import json
import multiprocessing
import random
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import lmrepl
from lmrepl import limits
from lmrepl.formats import checksum, native


def document_of(path):
    with safe_open(path, "numpy") as file:
        return json.loads(file.metadata()["lmrepl"])


def rewritten(path, document, arrays=None):
    save_file(arrays or load_file(path), "changed.safetensors", {"lmrepl": json.dumps(document)})
    return "changed.safetensors"


@pytest.mark.parametrize("kind", ["ngram", "lstm"])
def test_the_same_training_gives_the_same_bytes(run, kind):
    Path("secret-folder").mkdir()
    text = Path("secret-folder/notes.txt").resolve()
    text.write_text("owls hunt mice\nowls sleep\n")
    for name in ("a", "b"):
        run("train", kind, text, "-o", f"{name}.safetensors", *["--epochs", "2"] * (kind == "lstm"))
    content = Path("a.safetensors").read_bytes()
    assert content == Path("b.safetensors").read_bytes()
    assert b"secret-folder" not in content and b"owls hunt" not in content


@pytest.mark.parametrize("part", [["format"], ["text", "tokenizer"], ["model", "kind"]])
def test_a_newer_file_says_to_upgrade(small_model, part):
    path = small_model("katz").save("m")
    document = inner = document_of(path)
    for key in part[:-1]:
        inner = inner[key]
    inner[part[-1]] = "hologram" if part[-1] == "kind" else 99
    with pytest.raises(lmrepl.ModelFileError, match="upgrade lmrepl"):
        lmrepl.load_model(rewritten(path, document))


def test_someone_elses_safetensors_file_is_named_as_such():
    save_file({"x": np.zeros(2)}, "other.safetensors")
    with pytest.raises(lmrepl.ModelFileError, match="not one that lmrepl wrote"):
        lmrepl.load_model("other.safetensors")


def test_any_cut_or_changed_array_byte_is_noticed(small_model):
    content = small_model("mixture").save("m").read_bytes()
    arrays_start, draw = 8 + int.from_bytes(content[:8], "little"), random.Random(0)
    for _ in range(40):
        at = draw.randrange(arrays_start, len(content))
        for damaged in (
            content[: draw.randrange(len(content))],
            content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :],
        ):
            Path("bad.safetensors").write_bytes(damaged)
            with pytest.raises(lmrepl.ModelFileError, match="damaged"):
                lmrepl.load_model("bad.safetensors")


def test_a_checksum_in_pieces_is_the_plain_one(monkeypatch):
    monkeypatch.setattr(checksum, "_PIECE_BYTES", 50)
    arrays = [np.arange(size, dtype=np.float32) for size in (0, 7, 25, 1, 103)]
    assert checksum.crc32(arrays) == zlib.crc32(b"".join(map(np.ndarray.tobytes, arrays)))


def test_a_changed_setting_is_seen(small_model):
    path = small_model("katz").save("m")
    path.write_bytes(path.read_bytes().replace(b'min_count\\": 1', b'min_count\\": 3'))
    with pytest.raises(lmrepl.ModelFileError, match="settings do not match"):
        lmrepl.load_model(path)


def test_a_mapped_file_is_checked_too(small_model, run, monkeypatch):
    monkeypatch.setattr(native, "_ALWAYS_READ_BYTES", 0)
    path = small_model("lstm").save("m")
    assert lmrepl.load_model(path, mapped=True).score("a") == small_model("lstm").score("a")
    whole = path.read_bytes()
    at = whole.index(small_model("lstm").bundle.model.embeddings[3].tobytes())
    path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
    assert "checksum" in run("score", "-m", path, "the cat", ok=False).error


@pytest.mark.parametrize("name", ["kneser-ney", "mixture"])
def test_an_open_model_keeps_its_numbers_whatever_happens_to_its_file(small_model, name, monkeypatch):
    monkeypatch.setattr(native, "_ALWAYS_READ_BYTES", 0)
    path, expected = small_model(name).save("m"), small_model(name).score("the cat sat")
    model = lmrepl.load_model(path)
    with path.open("r+b") as file:
        file.write(bytes(path.stat().st_size))
    assert model.score("the cat sat") == expected
    path.write_bytes(b"")
    assert model.score("the cat sat") == expected


def test_a_stream_keeps_its_numbers_when_the_file_is_emptied(small_model):
    path = small_model("katz").save("m")
    program = "import lmrepl.cli, lmrepl.formats.native as n; n._ALWAYS_READ_BYTES = 0; lmrepl.cli.main()"
    command = [sys.executable, "-c", program, "score", "-m", path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"the cat\n")
        while b"the cat" not in (before := process.stdout.readline()):
            assert before
        path.write_bytes(b"")
        assert process.communicate(b"the cat\n")[0] == before
    assert process.returncode == 0


def test_a_model_too_large_for_memory_is_refused(small_model, monkeypatch):
    path = small_model("katz").save("m")
    monkeypatch.setattr(limits, "_SMALL_JOB_BYTES", 0)
    monkeypatch.setattr(limits, "available_memory", lambda: 100)
    with pytest.raises(lmrepl.LimitError, match="memory"):
        lmrepl.load_model(path)


def test_an_unknown_smoothing_says_to_upgrade(small_model):
    path = small_model("katz").save("m")
    document = document_of(path)
    document["model"]["spec"]["options"]["smoothing"] = "of the future"
    with pytest.raises(lmrepl.ModelFileError, match="upgrade lmrepl"):
        lmrepl.load_model(rewritten(path, document))


def leaves(node, path=()):
    yield path
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield from leaves(node[key], (*path, key))


@pytest.mark.parametrize("name", ["kneser-ney", "add-k", "window", "mixture"])
def test_fuzzed_settings_give_a_model_or_one_line(small_model, name):
    path, draw, refused = small_model(name).save("m"), random.Random(0), 0
    for place in list(leaves(document_of(path)))[1:]:
        for value in draw.sample([None, -1, 10**12, 2.5, "x", [], {}, True, [[1]]], 3):
            document = inner = document_of(path)
            for key in place[:-1]:
                inner = inner[key]
            inner[place[-1]] = value
            try:
                model = lmrepl.load_model(rewritten(path, document))
            except lmrepl.ModelFileError as error:
                assert "\n" not in str(error)
                refused += 1
            else:
                assert model.score("the cat").tokens == 3
                model.info(), model.explain("the cat"), model.sample(seed=0, max_words=2)
    assert refused > 20


def test_arrays_of_the_wrong_shape_are_refused(small_model):
    path = small_model("mixture").save("m")
    for name in load_file(path):
        arrays = load_file(path) | {name: load_file(path)[name][:1]}
        with pytest.raises(lmrepl.ModelFileError, match="damaged"):
            lmrepl.load_model(
                rewritten(path, document_of(path) | {"crc32": native._checksum(arrays)}, arrays)
            )


def test_a_model_works_in_another_process(small_model):
    model = lmrepl.load_model(small_model("mixture").save("m"))
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(model.score, ["the cat"]) == [model.score("the cat")]


def test_word2vec_text_holds_the_embeddings(small_model):
    model = small_model("lstm")
    header, *rows = (line.split() for line in model.export("m.vec").read_text().splitlines())
    vectors = {word: np.array(numbers, float) for word, *numbers in rows}
    assert header == [str(len(vectors)), "8"]
    for near in model.similar("Cat", top=3):
        cat, other = vectors["cat"], vectors[near.word]
        assert near.cosine == pytest.approx(
            cat @ other / np.linalg.norm(cat) / np.linalg.norm(other), abs=1e-5
        )
    assert len(model.similar("cat", top=0)) == len(vectors) - 4  # neither the markers nor itself
    model.export("m.vec")  # an earlier export may be replaced
