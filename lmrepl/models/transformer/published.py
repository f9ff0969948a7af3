"""Each published family's config.json, as an `Architecture`. The defaults are those of transformers."""

from collections.abc import Iterable
from dataclasses import replace
from math import sqrt

from lmrepl.errors import ModelFileError
from lmrepl.models.transformer.architecture import Architecture
from lmrepl.models.transformer.config import Config
from lmrepl.models.transformer.rotary import Rotary

_LAYER_TYPES = ("full_attention", "sliding_attention")


def gpt2(config: Config) -> Architecture:
    config.require(scale_attn_weights=True, scale_attn_by_inverse_layer_idx=False, sliding_window=None)
    # Where a size has both its usual name and GPT-2's own, transformers takes the usual one.
    width = config.count("hidden_size", config.count("n_embd", 768))
    heads = config.count("num_attention_heads", config.count("n_head", 12))
    return Architecture(
        size=config.count("vocab_size", 50257),
        reach=config.count("max_position_embeddings", config.count("n_positions", 1024)),
        layers=config.layers("num_hidden_layers", config.layers("n_layer", 12)),
        width=width,
        heads=heads,
        key_heads=heads,
        head_size=_share(width, heads, "n_head"),
        hidden=config.count("n_inner", 4 * width),
        activation=config.activation("activation_function", "gelu_new"),
        epsilon=config.number("layer_norm_epsilon", 1e-5),
        tied=config.switch("tie_word_embeddings", True),
    )


def gpt_neox(config: Config) -> Architecture:
    config.require(sliding_window=None)
    width, heads = config.count("hidden_size", 6144), config.count("num_attention_heads", 64)
    head_size = _share(width, heads, "num_attention_heads")
    rope = config.rope(rope_theta=config.number("rotary_emb_base", 10_000))
    rotated = rope.number("partial_rotary_factor", config.number("rotary_pct", 0.25))
    has_bias = config.switch("attention_bias", True)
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
        rotary=_rotary(rope, _rotary_size(head_size, rotated, "rotary_pct")),
        parallel=config.switch("use_parallel_residual", True),
        attention_bias=has_bias,
        attention_out_bias=has_bias,
        tied=config.switch("tie_word_embeddings", False),
    )


def _like_llama(config: Config, rope: Config) -> Architecture:
    """What Llama shares with the families that came after it. The defaults are Llama's."""
    config.require(rope_interleaved=False, partial_rotary_factor=1)
    rope.require(partial_rotary_factor=1)
    width, heads = config.count("hidden_size", 4096), config.count("num_attention_heads", 32)
    key_heads = config.count("num_key_value_heads", heads)
    _share(heads, key_heads, "num_key_value_heads")
    head_size = config.count("head_dim", 0) or _share(width, heads, "num_attention_heads")
    has_bias = config.switch("attention_bias", False)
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
        rotary=_rotary(rope, _rotary_size(head_size, 1, "head_dim")),
        attention_bias=has_bias,
        attention_out_bias=has_bias,
        feed_forward_bias=False,
        tied=config.switch("tie_word_embeddings", False),
    )


def llama(config: Config) -> Architecture:
    config.require(sliding_window=None)
    shared = _like_llama(config, config.rope(rope_theta=config["rope_theta"]))
    return replace(shared, feed_forward_bias=config.switch("mlp_bias", False))


def _qwen(config: Config) -> Architecture:
    config = config.with_defaults(vocab_size=151936, intermediate_size=22016, max_position_embeddings=32768)
    shared = _like_llama(config, config.rope(rope_theta=config["rope_theta"]))
    if not config.switch("use_sliding_window", False):
        _local_layers(config, shared.layers, (), "full_attention")
        return shared
    upper = range(config.index("max_window_layers", 28), shared.layers) if config["sliding_window"] else ()
    return replace(
        shared,
        local_layers=_local_layers(config, shared.layers, upper, *_LAYER_TYPES),
        local_window=config.count("sliding_window", 4096),
        local_rotary=shared.rotary,
    )


def qwen2(config: Config) -> Architecture:
    return replace(_qwen(config), attention_bias=True, attention_out_bias=False)


def qwen3(config: Config) -> Architecture:
    return replace(_qwen(config.with_defaults(head_dim=128)), head_norms=True)


def gemma3(config: Config) -> Architecture:
    config.require(
        final_logit_softcapping=None, attn_logit_softcapping=None, use_bidirectional_attention=False
    )
    config = config.with_defaults(
        vocab_size=262208,
        hidden_size=2304,
        intermediate_size=9216,
        num_hidden_layers=26,
        num_attention_heads=8,
        num_key_value_heads=4,
        head_dim=256,
        max_position_embeddings=131072,
        tie_word_embeddings=True,
    )
    by_type = config.section("rope_parameters")

    def rope(layer_type: str, scaling: object, base: float) -> Config:
        return Config({"rope_parameters": by_type[layer_type], "rope_scaling": scaling}).rope(rope_theta=base)

    full = rope("full_attention", config["rope_scaling"], config.number("rope_theta", 1_000_000))
    local = rope("sliding_attention", None, config.number("rope_local_base_freq", 10_000))
    shared, period = _like_llama(config, full), config.count("sliding_window_pattern", 6)
    usual = [layer for layer in range(shared.layers) if (layer + 1) % period]
    return replace(
        shared,
        activation=config.activation("hidden_activation", "gelu_pytorch_tanh"),
        head_norms=True,
        post_norms=True,
        gain_offset=1.0,
        embedding_scale=sqrt(shared.width),
        query_scale=sqrt(shared.head_size / config.number("query_pre_attn_scalar", 256)),
        local_layers=_local_layers(config, shared.layers, usual, *_LAYER_TYPES),
        local_window=config.count("sliding_window", 4096),
        local_rotary=_rotary(local, shared.head_size),
    )


def _local_layers(config: Config, layers: int, usual: Iterable[int], *allowed: str) -> tuple[int, ...]:
    """Those with a sliding window: as the config lists them, or else the family's usual ones."""
    if not (types := config.choices("layer_types", *allowed)):
        return tuple(usual)
    if len(types) != layers:
        raise ModelFileError(f"its config.json has {len(types)} layer_types for {layers} layers")
    return tuple(layer for layer in range(layers) if types[layer] == "sliding_attention")


def _rotary(rope: Config, size: int) -> Rotary:
    kind, base = rope.text("rope_type", "default"), rope.number("rope_theta", 10_000)
    if kind == "default":
        return Rotary(size, base)
    if kind == "linear":
        return Rotary(size, base, rope.number("factor", 1))
    first_reach = rope.count("original_max_position_embeddings", 8192)
    low, high = rope.number("low_freq_factor", 1), rope.number("high_freq_factor", 4)
    if low >= high:
        raise ModelFileError("its config.json has a low_freq_factor that is not below its high_freq_factor")
    return Rotary(size, base, rope.number("factor", 8), (low / first_reach, high / first_reach))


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
