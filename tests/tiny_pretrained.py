"""Tiny random models in each family's published layout, and a naive float64 reference that runs them.

The reference shares no code with lmrepl: it reads the published names, one head and one token at a time.
"""

import json
import math
from functools import cache

import numpy as np
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

END = "<|endoftext|>"
SIZE, WIDTH, HEADS, HIDDEN, LAYERS, REACH = 300, 16, 4, 24, 2, 8
_SHARED = {"vocab_size": SIZE, "bos_token_id": 0, "eos_token_id": 0}
_ROTARY = _SHARED | {
    "hidden_size": WIDTH,
    "num_attention_heads": HEADS,
    "num_hidden_layers": LAYERS,
    "intermediate_size": HIDDEN,
    "max_position_embeddings": REACH,
}
CONFIGS = {
    "gpt2": _SHARED
    | {"n_embd": WIDTH, "n_head": HEADS, "n_layer": LAYERS, "n_inner": HIDDEN, "n_positions": REACH},
    "llama": _ROTARY | {"num_key_value_heads": 2, "rope_theta": 50.0, "rms_norm_eps": 1e-5},
    "gpt_neox": _ROTARY | {"rotary_pct": 0.5, "rotary_emb_base": 50},
}
_LONG = CONFIGS["llama"] | {"max_position_embeddings": 64}
CONFIGS |= {
    "qwen2": _LONG | {"tie_word_embeddings": True},
    "qwen3": _LONG | {"head_dim": 6},
    "gemma3_text": _LONG
    | {"head_dim": 6, "query_pre_attn_scalar": 9, "sliding_window": 4, "sliding_window_pattern": 2}
    | {"rope_local_base_freq": 20.0, "tie_word_embeddings": True},
}


@cache
def tokenizer_json():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder, tokenizer.post_processor = decoders.ByteLevel(), processors.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=290,
        special_tokens=[END],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(["the cat sat on the mat in the café, and the dog sat by the cat"], trainer)
    return tokenizer.to_str()


def make(family, **changes):
    """A config, and tensors that float16 and bfloat16 hold exactly."""
    config = {"model_type": family} | CONFIGS[family] | changes
    if family == "gpt2":
        top = {"wte": (SIZE, WIDTH), "wpe": (config["n_positions"], WIDTH), "ln_f": (WIDTH,)}
        layer = {"ln_1": (WIDTH,), "attn.c_attn": (WIDTH, 3 * WIDTH), "attn.c_proj": (WIDTH, WIDTH)}
        layer |= {"ln_2": (WIDTH,), "mlp.c_fc": (WIDTH, HIDDEN), "mlp.c_proj": (HIDDEN, WIDTH)}
        place, bias_axis = "h", -1
    elif family != "gpt_neox":
        top = {"model.embed_tokens": (SIZE, WIDTH), "model.norm": (WIDTH,)}
        top |= {} if config.get("tie_word_embeddings") else {"lm_head": (SIZE, WIDTH)}
        d = config.get("head_dim", WIDTH // HEADS)
        layer = {"input_layernorm": (WIDTH,), "post_attention_layernorm": (WIDTH,)}
        layer |= {"self_attn.q_proj": (HEADS * d, WIDTH), "self_attn.o_proj": (WIDTH, HEADS * d)}
        layer |= {f"self_attn.{part}_proj": (2 * d, WIDTH) for part in "kv"}
        if family in ("qwen3", "gemma3_text"):
            layer |= {f"self_attn.{part}_norm": (d,) for part in "qk"}
        if family == "gemma3_text":
            layer |= {f"{part}_feedforward_layernorm": (WIDTH,) for part in ("pre", "post")}
        layer |= {
            "mlp.gate_proj": (HIDDEN, WIDTH),
            "mlp.up_proj": (HIDDEN, WIDTH),
            "mlp.down_proj": (WIDTH, HIDDEN),
        }
        place, bias_axis = "model.layers", None
    else:
        top = {
            "gpt_neox.embed_in": (SIZE, WIDTH),
            "gpt_neox.final_layer_norm": (WIDTH,),
            "embed_out": (SIZE, WIDTH),
        }
        layer = {"input_layernorm": (WIDTH,), "post_attention_layernorm": (WIDTH,)}
        layer |= {"attention.query_key_value": (3 * WIDTH, WIDTH), "attention.dense": (WIDTH, WIDTH)}
        layer |= {"mlp.dense_h_to_4h": (HIDDEN, WIDTH), "mlp.dense_4h_to_h": (WIDTH, HIDDEN)}
        place, bias_axis = "gpt_neox.layers", 0
    shapes = top | {f"{place}.{i}.{name}": shape for i in range(LAYERS) for name, shape in layer.items()}
    random, tensors = np.random.default_rng(0), {}
    for name, shape in shapes.items():
        tensors[f"{name}.weight"] = random.integers(-40, 41, shape) / 64 + (1 if len(shape) == 1 else 0)
        if bias_axis is not None and not (name in top and len(shape) == 2):
            tensors[f"{name}.bias"] = random.integers(-20, 21, shape[bias_axis]) / 64
        if family == "qwen2" and name.endswith(("q_proj", "k_proj", "v_proj")):
            tensors[f"{name}.bias"] = random.integers(-20, 21, shape[0]) / 64
    return config, tensors


def safetensors_bytes(tensors, dtype="F32"):
    """Its header has an odd length, so that every tensor is unaligned, as GPT-2's are."""
    header, content = {"__metadata__": {"format": "pt"}}, b""
    for name, array in tensors.items():
        stored = array.astype({"F16": "<f2", "I8": "i1"}.get(dtype, "<f4"))
        data = (stored.view("<u2")[..., 1::2] if dtype == "BF16" else stored).tobytes()
        header[name] = {
            "dtype": dtype,
            "shape": array.shape,
            "data_offsets": [len(content), len(content + data)],
        }
        content += data
    text = json.dumps(header).encode()
    text += b" " * (1 - len(text) % 2)
    return len(text).to_bytes(8, "little") + text + content


def files(config, tensors, dtype="F32", shards=1):
    """File name -> content."""
    made = {"config.json": json.dumps(config).encode(), "tokenizer.json": tokenizer_json().encode()}
    if shards == 1:
        return made | {"model.safetensors": safetensors_bytes(tensors, dtype)}
    places = {name: f"model-{i % shards}.safetensors" for i, name in enumerate(tensors)}
    for file in set(places.values()):
        made[file] = safetensors_bytes(
            {name: tensors[name] for name in tensors if places[name] == file}, dtype
        )
    return made | {"model.safetensors.index.json": json.dumps({"weight_map": places}).encode()}


def write(folder, contents):
    folder.mkdir(exist_ok=True)
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    return folder


def reference(config, tensors, ids):
    """The next token's probabilities after `ids`, and the last token's attention, (layers, heads, seen)."""
    family, d = config["model_type"], WIDTH // HEADS
    reach = config.get("n_positions") or config["max_position_embeddings"]
    while len(ids) > reach:
        ids = ids[reach // 2 :]

    def dense(name, x):
        W = tensors[f"{name}.weight"]
        return x @ (W if family == "gpt2" else W.T) + tensors.get(f"{name}.bias", 0)

    def norm(name, x):
        x = x if family == "llama" else x - x.mean(-1, keepdims=True)
        x = x / np.sqrt((x**2).mean(-1, keepdims=True) + 1e-5)
        return x * tensors[f"{name}.weight"] + tensors.get(f"{name}.bias", 0)

    def softmax(x):
        return np.exp(x) / np.exp(x).sum()

    def rotated(x, size):
        x, half = x.copy(), size // 2
        for i in range(half):
            turned = (x[:, i] + 1j * x[:, i + half]) * np.exp(1j * np.arange(len(x)) / 50 ** (i / half))
            x[:, i], x[:, i + half] = turned.real, turned.imag
        return x

    attention = []

    def attend(heads):
        outputs = []
        for q, k, v in heads:
            rows = [softmax(k[: t + 1] @ q[t] / math.sqrt(d)) for t in range(len(q))]
            outputs.append([row @ v[: len(row)] for row in rows])
            attention.append(rows[-1])
        return np.hstack(outputs)

    if family == "gpt2":
        x = tensors["wte.weight"][ids] + tensors["wpe.weight"][: len(ids)]
        for at in (f"h.{i}." for i in range(LAYERS)):
            parts = np.hsplit(dense(at + "attn.c_attn", norm(at + "ln_1", x)), 3 * HEADS)
            x = x + dense(at + "attn.c_proj", attend(parts[head::HEADS] for head in range(HEADS)))
            z = dense(at + "mlp.c_fc", norm(at + "ln_2", x))
            x = x + dense(
                at + "mlp.c_proj", z / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (z + 0.044715 * z**3)))
            )
        logits = tensors.get("lm_head.weight", tensors["wte.weight"]) @ norm("ln_f", x[-1])
    elif family == "llama":
        x = tensors["model.embed_tokens.weight"][ids]
        for at in (f"model.layers.{i}." for i in range(LAYERS)):
            q, k, v = (dense(f"{at}self_attn.{part}_proj", norm(at + "input_layernorm", x)) for part in "qkv")
            q, k, v = np.hsplit(q, HEADS), np.hsplit(k, 2), np.hsplit(v, 2)
            heads = [(rotated(q[head], d), rotated(k[head // 2], d), v[head // 2]) for head in range(HEADS)]
            x = x + dense(at + "self_attn.o_proj", attend(heads))
            gate, up = (
                dense(f"{at}mlp.{part}_proj", norm(at + "post_attention_layernorm", x))
                for part in ("gate", "up")
            )
            x = x + dense(at + "mlp.down_proj", gate / (1 + np.exp(-gate)) * up)
        logits = dense("lm_head", norm("model.norm", x[-1]))
    else:
        x = tensors["gpt_neox.embed_in.weight"][ids]
        for at in (f"gpt_neox.layers.{i}." for i in range(LAYERS)):
            qkv = dense(at + "attention.query_key_value", norm(at + "input_layernorm", x))
            heads = [np.hsplit(head, 3) for head in np.hsplit(qkv, HEADS)]
            heads = [(rotated(q, d // 2), rotated(k, d // 2), v) for q, k, v in heads]
            attended = x + dense(at + "attention.dense", attend(heads))
            source = x if config.get("use_parallel_residual", True) else attended
            z = dense(at + "mlp.dense_h_to_4h", norm(at + "post_attention_layernorm", source))
            x = attended + dense(
                at + "mlp.dense_4h_to_h", z / 2 * (1 + np.vectorize(math.erf)(z / math.sqrt(2)))
            )
        logits = dense("embed_out", norm("gpt_neox.final_layer_norm", x[-1]))
    return softmax(logits), np.reshape(attention, (LAYERS, HEADS, -1))
