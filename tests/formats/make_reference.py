"""Writes transformers_reference.json: what transformers and peft make of our tiny models.

Run `python -m tests.formats.make_reference` where those two are installed. It does not import lmrepl.
"""

import json
import math
import tempfile
from pathlib import Path

import numpy as np

from tests import tiny_pretrained as tiny

FILE = Path(__file__).with_name("transformers_reference.json")
IDS = [0, *np.random.default_rng(1).integers(1, 290, 19).tolist()]  # five times any sliding window
_LONG = {"max_position_embeddings": 64}
_LLAMA3 = {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 8.0}
_LOCAL = {"use_sliding_window": True, "sliding_window": 4, "max_window_layers": 1}
_GEMMA_ROPE = {
    "full_attention": {"rope_type": "linear", "factor": 4.0, "rope_theta": 90.0},
    "sliding_attention": {"rope_type": "default", "rope_theta": 30.0},
}
MODELS = {
    "gpt2": ("gpt2", {"n_positions": 64}),
    "gpt_neox": ("gpt_neox", _LONG),
    "llama3": ("llama", _LONG | {"rope_scaling": _LLAMA3 | {"original_max_position_embeddings": 48}}),
    "qwen2": ("qwen2", {"sliding_window": 4}),  # which is not used, as in the published ones
    "qwen2-local": ("qwen2", _LOCAL),
    "qwen3": ("qwen3", {}),
    "qwen3-local": ("qwen3", _LOCAL | {"layer_types": ["sliding_attention", "full_attention"]}),
    "gemma3": ("gemma3_text", {}),
    "gemma3-scaled": ("gemma3_text", {"rope_scaling": {"rope_type": "linear", "factor": 4.0}}),
    "gemma3-nested": ("gemma3_text", {"rope_parameters": _GEMMA_ROPE}),
}
# Each adapts a square matrix and an oblong one.
ADAPTERS = {
    "gpt2": (("attn.c_proj", "attn.c_attn"), {"fan_in_fan_out": True}),
    "gpt_neox": (("attention.dense", "attention.query_key_value"), {}),
    "llama3": (("self_attn.q_proj", "self_attn.v_proj"), {"use_rslora": True}),
}


def model_files(name):
    family, changes = MODELS[name]
    return tiny.files(*tiny.make(family, **changes))


def adapter_files(name, **changes):
    (family, config), (modules, settings), random = MODELS[name], ADAPTERS[name], np.random.default_rng(2)
    tensors, prefix = {}, "base_model.model.transformer." if family == "gpt2" else "base_model.model."
    for key, weight in tiny.make(family, **config)[1].items():
        if (module := key.removesuffix(".weight")).endswith(modules):
            outputs, inputs = weight.T.shape if family == "gpt2" else weight.shape
            tensors[f"{prefix}{module}.lora_A.weight"] = random.normal(0, 0.2, (2, inputs))
            tensors[f"{prefix}{module}.lora_B.weight"] = random.normal(0, 0.2, (outputs, 2))
    settings = {"peft_type": "LORA", "r": 2, "lora_alpha": 3, "target_modules": modules} | settings | changes
    return {
        "adapter_config.json": json.dumps(settings).encode(),
        "adapter_model.safetensors": tiny.safetensors_bytes(tensors),
    }


def log10s(model):
    import torch

    with torch.inference_mode():
        logits = model.eval()(torch.tensor([IDS])).logits[0].log_softmax(-1)
    return [round(float(logits[at, token]) / math.log(10), 5) for at, token in enumerate(IDS[1:])]


if __name__ == "__main__":
    from peft import PeftModel
    from transformers import AutoModelForCausalLM

    figures = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name in MODELS:
            model = AutoModelForCausalLM.from_pretrained(tiny.write(Path(scratch, name), model_files(name)))
            figures[name] = log10s(model)
            if name in ADAPTERS:
                adapter = tiny.write(Path(scratch, f"{name}-adapter"), adapter_files(name))
                figures[f"{name}+adapter"] = log10s(PeftModel.from_pretrained(model, adapter))
    FILE.write_text("{\n" + ",\n".join(f' "{name}": {row}' for name, row in figures.items()) + "\n}\n")
