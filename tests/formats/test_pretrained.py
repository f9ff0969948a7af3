import json

import numpy as np
import pytest

from lmrepl import limits
from lmrepl.errors import LimitError, ModelFileError
from lmrepl.formats.pretrained import download_size, open_pretrained
from lmrepl.formats.tensors import list_tensors
from tests import tiny_pretrained as tiny

IDS = [0, 17, 250, 3]


def assert_runs_as(model, config, tensors):
    probs = model.predict(model.read(model.start(1), np.array(IDS[1:])))[0]
    np.testing.assert_allclose(probs, tiny.reference(config, tensors, IDS)[0], rtol=5e-4)


def refusal(folder, contents):
    with pytest.raises(ModelFileError) as caught:
        open_pretrained(tiny.write(folder, contents))
    message = str(caught.value)
    assert message.startswith(f"Cannot open {folder}: ") and message.isprintable()
    return message


@pytest.mark.parametrize(
    ("family", "dtype", "shards"), [("gpt2", "F32", 3), ("llama", "BF16", 2), ("gpt_neox", "F16", 1)]
)
def test_every_type_in_one_file_or_shards(tmp_path, family, dtype, shards):
    config, tensors = tiny.make(family)
    pretrained = open_pretrained(tiny.write(tmp_path, tiny.files(config, tensors, dtype, shards)))
    assert_runs_as(pretrained.model, config, tensors)
    assert (pretrained.end_ids, pretrained.subwords.size, download_size(tmp_path)) == ((0,), tiny.SIZE, 0)


def test_prefixed_names_stored_masks_and_a_config_with_a_byte_order_mark(tmp_path):
    config, tensors = tiny.make("gpt2")
    stored = {
        f"transformer.{name}": array for name, array in (tensors | {"h.0.attn.bias": np.tri(8)}).items()
    }
    contents = tiny.files(config, stored) | {"config.json": json.dumps(config).encode("utf-8-sig")}
    assert_runs_as(open_pretrained(tiny.write(tmp_path, contents)).model, config, tensors)


@pytest.mark.parametrize(("scale", "tied"), [(1, True), (0.5, False)])
def test_a_stored_output_matrix_counts_if_it_differs_from_the_embeddings(tmp_path, scale, tied):
    config, tensors = tiny.make("gpt2")
    tensors["lm_head.weight"] = tensors["wte.weight"] * scale
    model = open_pretrained(tiny.write(tmp_path, tiny.files(config, tensors))).model
    assert model.architecture.tied == tied
    assert_runs_as(model, config, tensors)


@pytest.mark.parametrize(("family", "share"), [("llama", 1.0), ("gpt_neox", 0.5)])
def test_nested_rotary_settings_win(tmp_path, family, share):
    rope = {"rope_type": "default", "rope_theta": 50, "partial_rotary_factor": share}
    config, tensors = tiny.make(family, rope_parameters=rope, rope_theta=7, rotary_emb_base=7, rotary_pct=1)
    assert_runs_as(open_pretrained(tiny.write(tmp_path, tiny.files(config, tensors))).model, config, tensors)


def test_overwriting_the_file_changes_no_open_model(tmp_path):
    config, tensors = tiny.make("gpt2")
    model = open_pretrained(tiny.write(tmp_path, tiny.files(config, tensors))).model
    path = tmp_path / "model.safetensors"
    listed = list_tensors(path)
    path.write_bytes(bytes(path.stat().st_size + 1))
    assert_runs_as(model, config, tensors)
    with pytest.raises(ModelFileError, match="changed while it was being read"):
        listed[0].read()


@pytest.mark.parametrize(
    ("family", "key", "value"),
    [
        ("gpt2", "activation_function", "quick_gelu"),
        ("gpt2", "scale_attn_weights", False),
        ("gpt2", "scale_attn_by_inverse_layer_idx", True),
        ("gpt2", "add_cross_attention", True),
        ("gpt2", "pruned_heads", {"0": [1]}),
        ("gpt2", "n_head", 3),
        ("gpt2", "n_layer", 10**9),
        ("gpt2", "n_embd", "16"),
        ("gpt2", "model_type", "mamba"),
        ("llama", "rope_scaling", {"rope_type": "yarn", "factor": 32.0}),
        ("llama", "rope_parameters", {"rope_type": "dynamic"}),
        ("llama", "rope_interleaved", True),
        ("llama", "partial_rotary_factor", 0.5),
        ("llama", "sliding_window", 4),
        ("llama", "num_key_value_heads", 3),
        ("llama", "quantization_config", {"quant_method": "gptq", "bits": 4}),
        ("llama", "auto_map", {"AutoModelForCausalLM": "modeling.Model"}),
        ("llama", "is_causal", False),
        ("gpt_neox", "rope_scaling", {"type": "dynamic", "factor": 2}),
        ("gpt_neox", "rotary_pct", 0.25),
        ("gpt_neox", "hidden_act", ["gelu"]),
    ],
)
def test_a_config_that_is_not_implemented_is_refused_by_name(tmp_path, family, key, value):
    config = {"model_type": family} | tiny.CONFIGS[family] | {key: value}
    assert key in refusal(tmp_path / "m", {"config.json": json.dumps(config).encode()})


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"architectures": ["BertForMaskedLM"], "model_type": "bert"}, "BertForMaskedLM, not a causal"),
        ({"architectures": ["LlamaForSequenceClassification"]}, "not a causal language model"),
        ({"architectures": ["PhiForCausalLM"], "model_type": "phi"}, "only these families: GPT-2, Llama"),
        ({"attention_bias": True}, "q_proj.bias is missing"),
        ({"num_hidden_layers": 1}, "a weight, layers.1."),
        ({"intermediate_size": 25}, "is (24, 16) and not (25, 16)"),
    ],
)
def test_a_model_that_cannot_run_says_why(tmp_path, changes, cause):
    assert cause in refusal(tmp_path, tiny.files(*tiny.make("llama", **changes)))


def test_quantised_weights_are_refused(tmp_path):
    assert "stored as 'I8'" in refusal(tmp_path, tiny.files(*tiny.make("gpt2"), dtype="I8"))


@pytest.mark.parametrize(
    "name", ["config.json", "tokenizer.json", "model-1.safetensors", "model.safetensors.index.json"]
)
def test_a_cut_or_missing_file_is_named(tmp_path, name):
    contents = tiny.files(*tiny.make("gpt2"), shards=2)
    whole = contents.pop(name)
    assert f"it has no {name.removesuffix('.index.json')}" in refusal(tmp_path, contents)
    for length in (0, 5, 40, len(whole) - 1):
        assert f"{name} is cut short" in refusal(tmp_path, {name: whole[:length]})


def test_pickles_and_shards_elsewhere_are_not_opened(tmp_path):
    contents = tiny.files(*tiny.make("gpt2"))
    (tmp_path / "outside.safetensors").write_bytes(contents.pop("model.safetensors"))
    assert "only in a pickle" in refusal(tmp_path / "m", contents | {"pytorch_model.bin": b""})
    index = json.dumps({"weight_map": {"wte.weight": "../outside.safetensors"}}).encode()
    assert "does not list safetensors files beside it" in refusal(
        tmp_path / "m", {"model.safetensors.index.json": index}
    )


def test_too_little_memory_is_found_from_the_config(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "available_memory", lambda: 100_000_000)
    with pytest.raises(LimitError, match="needs about 498 MB of memory and 100 MB is free"):
        open_pretrained(tiny.write(tmp_path, {"config.json": b'{"model_type": "gpt2"}'}))
