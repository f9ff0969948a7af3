"""Folders as they are really published, against figures that transformers and peft gave."""

import json

import numpy as np
import pytest

import lmrepl
from lmrepl.errors import ModelFileError
from lmrepl.formats.pretrained import open_pretrained
from lmrepl.ids import Sentences
from tests import tiny_pretrained as tiny
from tests.formats.make_reference import ADAPTERS, FILE, IDS, MODELS, adapter_files, model_files

REFERENCE = json.loads(FILE.read_text())
LINE = "the cat sat on the mat in the café"


def assert_scores_as(folder, name):
    model = open_pretrained(folder).model
    np.testing.assert_allclose(model.log_probs(Sentences.from_rows([IDS]))[1:], REFERENCE[name], atol=3e-4)
    state = model.advance(model.read(model.start(1), np.array(IDS[1:-2])), np.array(IDS[-2:-1]))
    assert np.log10(model.predict(state)[0, IDS[-1]]) == pytest.approx(REFERENCE[name][-1], abs=3e-4)


def changed(files, name, **values):
    return files | {name: json.dumps(json.loads(files.get(name, "{}")) | values).encode()}


@pytest.mark.parametrize("name", MODELS)
def test_each_family_scores_as_in_transformers(tmp_path, name):
    assert_scores_as(tiny.write(tmp_path, model_files(name)), name)


@pytest.mark.parametrize("name", ADAPTERS)
def test_a_peft_adapter_is_merged_beside_its_base_or_away_from_it(tmp_path, name):
    base = tiny.write(tmp_path / "base", model_files(name))
    alone = tiny.write(tmp_path / "alone", adapter_files(name, base_model_name_or_path=str(base)))
    assert_scores_as(alone, f"{name}+adapter")
    assert_scores_as(tiny.write(base, adapter_files(name)), f"{name}+adapter")


@pytest.mark.parametrize(
    "setting", [{"use_dora": True}, {"peft_type": "IA3"}, {"init_lora_weights": "pissa"}, {"bias": "all"}]
)
def test_any_other_adapter_is_refused_by_name(tmp_path, setting):
    with pytest.raises(ModelFileError, match=f'peft adapter has "{next(iter(setting))}"'):
        open_pretrained(tiny.write(tmp_path, model_files("gpt2") | adapter_files("gpt2", **setting)))


def test_an_adapter_of_tied_embeddings_or_of_another_model_is_refused(tmp_path):
    files = model_files("gpt2") | adapter_files("gpt2")
    for module, cause in (("lm_head", "lm_head.lora_A"), ("transformer.h.0.mlp.c_fc", "does not fit")):
        halves = {f"base_model.model.{module}.lora_{half}.weight": np.ones((2, 2)) for half in "AB"}
        files["adapter_model.safetensors"] = tiny.safetensors_bytes(halves)
        with pytest.raises(ModelFileError, match=cause):
            open_pretrained(tiny.write(tmp_path, files))


def test_other_names_for_a_size_or_a_weight(tmp_path):
    alias = changed(model_files("gpt2"), "config.json", n_head=2, num_attention_heads=tiny.HEADS)
    assert_scores_as(tiny.write(tmp_path / "alias", alias), "gpt2")
    config, tensors = tiny.make("gpt_neox", **MODELS["gpt_neox"][1], rope_theta=7)
    tensors["lm_head.weight"] = tensors.pop("embed_out.weight")
    assert_scores_as(tiny.write(tmp_path / "raw", tiny.files(config, tensors)), "gpt_neox")


def with_tokens(*names, **config):
    """A GPT-2 with more special tokens, and their ids."""
    tokenizer = tiny.Tokenizer.from_str(tiny.tokenizer_json())
    tokenizer.add_special_tokens(list(names))
    files = tiny.files(*tiny.make("gpt2", **config)) | {"tokenizer.json": tokenizer.to_str().encode()}
    return files, list(map(tokenizer.token_to_id, names))


def test_the_start_token_is_the_tokenizers_and_never_an_ordinary_word(tmp_path):
    files, (start,) = with_tokens("<s>", bos_token_id=262, eos_token_id=262)
    opened = open_pretrained(tiny.write(tmp_path, files))
    assert (opened.model.start_id, opened.end_ids) == (0, (0,))
    named = changed(files, "tokenizer_config.json", bos_token={"content": "<s>"})
    assert open_pretrained(tiny.write(tmp_path, named)).model.start_id == start
    nameless = files | {"tokenizer.json": files["tokenizer.json"].replace(b"endoftext", b"other")}
    with pytest.raises(ModelFileError, match="names no start token"):
        open_pretrained(tiny.write(tmp_path / "nameless", nameless))


def test_any_of_several_end_tokens_ends_a_sample(tmp_path):
    files, (turn,) = with_tokens("<|end_of_turn|>")
    model = lmrepl.load_model(
        tiny.write(tmp_path, changed(files, "generation_config.json", eos_token_id=[0, turn]))
    )
    weights = model.bundle.model.weights
    weights["final_norm"][:], weights["final_norm.bias"][:], weights["E"][turn] = (
        0,
        1,
        9,
    )  # it always comes next
    assert model.next_words("the")[0].word == "<|end_of_turn|>"
    sample = model.sample("the", max_words=20)
    assert sample.text == "the" and len(sample.new_tokens) <= 1


def test_bpe_dropout_is_off_and_the_old_pair_of_files_is_read(tmp_path):
    files = model_files("gpt2")
    want = lmrepl.load_model(tiny.write(tmp_path / "plain", files)).score(LINE).log10
    bpe = json.loads(files["tokenizer.json"])["model"]
    dropping = changed(files, "tokenizer.json", model=bpe | {"dropout": 0.9})
    old = {name: content for name, content in files.items() if name != "tokenizer.json"}
    old["vocab.json"] = json.dumps(bpe["vocab"]).encode()
    old["merges.txt"] = "\n".join(["#version: 0.2", *map(" ".join, bpe["merges"])]).encode()
    for name, contents in (("dropping", dropping), ("old", old)):
        assert lmrepl.load_model(tiny.write(tmp_path / name, contents)).score(LINE).log10 == want


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_weight_that_is_not_a_number_is_refused(tmp_path, value):
    config, tensors = tiny.make("gpt2")
    tensors["h.1.mlp.c_fc.weight"][3, 4] = value
    with pytest.raises(ModelFileError, match=r"h\.1\.mlp\.c_fc\.weight has a value that is not a number"):
        open_pretrained(tiny.write(tmp_path, tiny.files(config, tensors)))
