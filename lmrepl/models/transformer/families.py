"""The published families. Each is a table of weight names, and a reading of its config.json."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from lmrepl.errors import ModelFileError
from lmrepl.ids import Array
from lmrepl.models.transformer.architecture import Architecture
from lmrepl.models.transformer.config import Config


def _gpt2(config: Config) -> Architecture:
    config.require(scale_attn_weights=True, scale_attn_by_inverse_layer_idx=False)
    width, heads = config.count("n_embd", 768), config.count("n_head", 12)
    return Architecture(
        size=config.count("vocab_size", 50257),
        reach=config.count("n_positions", 1024),
        layers=config.layers("n_layer", 12),
        width=width,
        heads=heads,
        key_heads=heads,
        head_size=_share(width, heads, "n_head"),
        hidden=config.count("n_inner", 4 * width),
        activation=config.activation("activation_function", "gelu_new"),
        epsilon=config.number("layer_norm_epsilon", 1e-5),
        tied=config.switch("tie_word_embeddings", True),
    )


def _llama(config: Config) -> Architecture:
    config.require(rope_interleaved=False)
    rope = config.rope()
    rope.require(partial_rotary_factor=1)
    width, heads = config.count("hidden_size", 4096), config.count("num_attention_heads", 32)
    key_heads = config.count("num_key_value_heads", heads)
    _share(heads, key_heads, "num_key_value_heads")
    head_size = config.count("head_dim", _share(width, heads, "num_attention_heads"))
    return Architecture(
        size=config.count("vocab_size", 32000),
        reach=config.count("max_position_embeddings", 2048),
        layers=config.layers("num_hidden_layers", 32),
        width=width,
        heads=heads,
        key_heads=key_heads,
        head_size=head_size,
        hidden=config.count("intermediate_size", 11008),
        activation=config.activation("hidden_act", "silu"),
        gated=True,
        norm="rms",
        epsilon=config.number("rms_norm_eps", 1e-6),
        rotary_size=_rotary_size(head_size, 1, "head_dim"),
        rotary_base=rope.number("rope_theta", 10_000),
        attention_bias=config.switch("attention_bias", False),
        feed_forward_bias=config.switch("mlp_bias", False),
        tied=config.switch("tie_word_embeddings", False),
    )


def _gpt_neox(config: Config) -> Architecture:
    rope = config.rope()
    width, heads = config.count("hidden_size", 6144), config.count("num_attention_heads", 64)
    head_size = _share(width, heads, "num_attention_heads")
    rotated = rope.number("partial_rotary_factor", config.number("rotary_pct", 0.25))
    return Architecture(
        size=config.count("vocab_size", 50432),
        reach=config.count("max_position_embeddings", 2048),
        layers=config.layers("num_hidden_layers", 44),
        width=width,
        heads=heads,
        key_heads=heads,
        head_size=head_size,
        hidden=config.count("intermediate_size", 24576),
        activation=config.activation("hidden_act", "gelu"),
        epsilon=config.number("layer_norm_eps", 1e-5),
        rotary_size=_rotary_size(head_size, rotated, "rotary_pct"),
        rotary_base=rope.number("rope_theta", config.number("rotary_emb_base", 10_000)),
        parallel=config.switch("use_parallel_residual", True),
        attention_bias=config.switch("attention_bias", True),
        tied=config.switch("tie_word_embeddings", False),
    )


def _share(total: int, parts: int, key: str) -> int:
    if total % parts:
        raise ModelFileError(f"its config.json has {key} = {parts}, which does not divide {total}")
    return total // parts


def _rotary_size(head_size: int, share: float, key: str) -> int:
    size = int(head_size * share)
    if size % 2 or not 0 < size <= head_size:
        raise ModelFileError(
            f"its {key} would rotate {size} of a head's {head_size} numbers, which lmrepl cannot do"
        )
    return size


@dataclass(frozen=True)
class Family:
    title: str
    causal_class: str  # what "architectures" holds for the model that predicts the next token
    architecture: Callable[[Config], Architecture]
    prefix: str  # stands before the weights' names in some files, and not in others
    layer: str  # stands before the name of each of a layer's weights
    names: Mapping[str, tuple[str, ...]]  # our name -> theirs; several are joined along the outputs
    transposed: bool = False  # a layer's matrices are stored as (inputs, outputs)
    qkv_by_head: bool = False  # stored as q, k, v of the first head, then of the second, and so on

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


FAMILIES = {
    "gpt2": Family(
        "GPT-2",
        "GPT2LMHeadModel",
        _gpt2,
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
    "llama": Family(
        "Llama",
        "LlamaForCausalLM",
        _llama,
        prefix="model.",
        layer="layers",
        names={
            "E": ("embed_tokens",),
            "attention_norm": ("input_layernorm",),
            "qkv": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
            "attention_out": ("self_attn.o_proj",),
            "feed_forward_norm": ("post_attention_layernorm",),
            "up": ("mlp.gate_proj", "mlp.up_proj"),
            "down": ("mlp.down_proj",),
            "final_norm": ("norm",),
            "U": ("lm_head",),
        },
    ),
    "gpt_neox": Family(
        "GPT-NeoX",
        "GPTNeoXForCausalLM",
        _gpt_neox,
        prefix="gpt_neox.",
        layer="layers",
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
        sliding_window=None,
        attention_chunk_size=None,
        add_cross_attention=False,
        is_encoder_decoder=False,
        is_causal=True,
        pruned_heads={},
    )
    return family
