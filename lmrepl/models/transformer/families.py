"""The published families. Each is a table of weight names, and a reading of its config.json."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from lmrepl.errors import ModelFileError
from lmrepl.ids import Array
from lmrepl.models.transformer import published
from lmrepl.models.transformer.architecture import Architecture, Weights
from lmrepl.models.transformer.config import Config

# Llama's, which later families have kept.
_USUAL_NAMES: dict[str, tuple[str, ...]] = {
    "E": ("embed_tokens",),
    "attention_norm": ("input_layernorm",),
    "qkv": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "query_norm": ("self_attn.q_norm",),
    "key_norm": ("self_attn.k_norm",),
    "attention_out": ("self_attn.o_proj",),
    "feed_forward_norm": ("post_attention_layernorm",),
    "up": ("mlp.gate_proj", "mlp.up_proj"),
    "down": ("mlp.down_proj",),
    "final_norm": ("norm",),
    "U": ("lm_head",),
}


@dataclass(frozen=True)
class Family:
    title: str
    causal_class: str  # what "architectures" holds for the model that predicts the next token
    architecture: Callable[[Config], Architecture]
    prefix: str = "model."  # stands before the weights' names in some files, and not in others
    layer: str = "layers"  # stands before the name of each of a layer's weights
    # Our name -> theirs; several are joined along the outputs.
    names: Mapping[str, tuple[str, ...]] = field(default_factory=_USUAL_NAMES.copy)
    transposed: bool = False  # a layer's matrices are stored as (inputs, outputs)
    qkv_by_head: bool = False  # stored as q, k, v of the first head, then of the second, and so on

    def plain_name(self, stored: str) -> str:
        """A tensor's name as `sources` gives it. Inside transformers, U is lm_head in every family."""
        return stored.removeprefix(self.prefix).replace("lm_head.", f"{self.names['U'][0]}.")

    def sources(self, architecture: Architecture) -> dict[str, dict[str, tuple[int, ...]]]:
        """For each of our weights, the names (without `prefix`) and shapes of the tensors that make it."""
        sources = {}
        for name, shape in architecture.shapes().items():
            role, suffix = name.removesuffix(".bias"), "bias" if name.endswith(".bias") else "weight"
            layer, _, role = role.rpartition(".")
            place = f"{self.layer}.{layer}." if layer else ""
            theirs = [f"{place}{part}.{suffix}" for part in self.names[role]]
            outputs = architecture.qkv_sizes if len(theirs) == 3 else [shape[0] // len(theirs)] * len(theirs)
            shapes = [(size, *shape[1:]) for size in outputs]
            if self.transposed and layer:
                shapes = [shape[::-1] for shape in shapes]
            sources[name] = dict(zip(theirs, shapes, strict=True))
        return sources

    def assemble(self, architecture: Architecture, name: str, tensors: list[Array]) -> Array:
        """One of our weights, from the tensors that `sources` lists for it."""
        weight = tensors[0] if len(tensors) == 1 else np.concatenate(tensors)
        if self.transposed and name[0].isdigit():
            return weight.T  # a view, which BLAS multiplies as quickly as a copy
        if self.qkv_by_head and ".qkv" in name:
            by_head = weight.reshape(architecture.heads, 3, -1)
            return by_head.swapaxes(0, 1).reshape(weight.shape)
        return weight

    def tensors(self, architecture: Architecture, weights: Weights) -> dict[str, Array]:
        """The reverse of `assemble`: all the weights under their published names, mostly as views."""
        tensors: dict[str, Array] = {}
        for name, shapes in self.sources(architecture).items():
            weight, prefix = weights[name], "" if name == "U" else self.prefix
            if self.transposed and name[0].isdigit():
                weight = weight.T
            if self.qkv_by_head and ".qkv" in name:
                weight = weight.reshape(3, architecture.heads, -1).swapaxes(0, 1).reshape(weight.shape)
            parts = np.split(weight, np.cumsum([shape[0] for shape in shapes.values()])[:-1])
            tensors |= {prefix + theirs: part for theirs, part in zip(shapes, parts, strict=True)}
        return tensors


FAMILIES = {
    "gpt2": Family(
        "GPT-2",
        "GPT2LMHeadModel",
        published.gpt2,
        prefix="transformer.",
        layer="h",
        names={
            "E": ("wte",),
            "P": ("wpe",),
            "attention_norm": ("ln_1",),
            "qkv": ("attn.c_attn",),
            "attention_out": ("attn.c_proj",),
            "feed_forward_norm": ("ln_2",),
            "up": ("mlp.c_fc",),
            "down": ("mlp.c_proj",),
            "final_norm": ("ln_f",),
            "U": ("lm_head",),
        },
        transposed=True,
    ),
    "llama": Family("Llama", "LlamaForCausalLM", published.llama),
    "qwen2": Family("Qwen2", "Qwen2ForCausalLM", published.qwen2),
    "qwen3": Family("Qwen3", "Qwen3ForCausalLM", published.qwen3),
    "gemma3_text": Family(
        "Gemma 3",
        "Gemma3ForCausalLM",
        published.gemma3,
        names=_USUAL_NAMES
        | {
            "attention_post_norm": ("post_attention_layernorm",),
            "feed_forward_norm": ("pre_feedforward_layernorm",),
            "feed_forward_post_norm": ("post_feedforward_layernorm",),
        },
    ),
    "gpt_neox": Family(
        "GPT-NeoX",
        "GPTNeoXForCausalLM",
        published.gpt_neox,
        prefix="gpt_neox.",
        names={
            "E": ("embed_in",),
            "attention_norm": ("input_layernorm",),
            "qkv": ("attention.query_key_value",),
            "attention_out": ("attention.dense",),
            "feed_forward_norm": ("post_attention_layernorm",),
            "up": ("mlp.dense_h_to_4h",),
            "down": ("mlp.dense_4h_to_h",),
            "final_norm": ("final_layer_norm",),
            "U": ("embed_out",),
        },
        qkv_by_head=True,
    ),
}

# The endings of tensors that old files hold, but that are not learnt: causal masks and rotary frequencies.
CONSTANTS = (".attn.bias", ".attention.bias", ".masked_bias", ".inv_freq")


def family_of(config: Config) -> Family:
    """Refuses a model of any other family, and one that does not predict the next token."""
    model_type = config.text("model_type", "")
    family = FAMILIES.get(model_type)
    classes = config.texts("architectures")
    if classes and not any(name.endswith(("ForCausalLM", "LMHeadModel")) for name in classes):
        raise ModelFileError(
            f"it is a {classes[0]}, not a causal language model; name one that predicts the next token, "
            "such as hf:gpt2"
        )
    if family is None or (classes and family.causal_class not in classes):
        found = f"it is a {classes[0]}" if classes else f'its model_type is "{model_type}"'
        titles = ", ".join(family.title for family in FAMILIES.values())
        raise ModelFileError(f"{found}, and lmrepl runs only these families: {titles}")
    config.require(
        quantization_config=None,
        auto_map=None,  # the model brings code of its own
        attention_chunk_size=None,
        add_cross_attention=False,
        is_encoder_decoder=False,
        is_causal=True,
        pruned_heads={},
    )
    return family
