"""A pretrained model's tokenizer, and the tokens with which it starts and ends a text."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from lmrepl.errors import ModelFileError
from lmrepl.formats.model_folder import (
    ADDED_TOKENS,
    GENERATION_CONFIG,
    MERGES,
    TOKENIZER,
    TOKENIZER_CONFIG,
    VOCABULARY,
    damaged,
    missing,
    optional_json,
)
from lmrepl.models.transformer.config import Config

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_GPT2_END = "<|endoftext|>"


def tokenizer_json(folder: Path, config: Config) -> bytes:
    """The content of tokenizer.json, or what it would be for an old GPT-2 folder that lacks one."""
    if (folder / TOKENIZER).is_file():
        return (folder / TOKENIZER).read_bytes()
    if config["model_type"] != "gpt2":  # those two files do not say how another family cuts text into words
        raise missing(TOKENIZER)
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers

    vocabulary, settings = optional_json(folder / VOCABULARY), optional_json(folder / TOKENIZER_CONFIG)
    try:
        tokenizer = Tokenizer(models.BPE.from_file(str(folder / VOCABULARY), str(folder / MERGES)))
    except Exception:  # the library raises nothing narrower
        raise damaged(folder / MERGES) from None
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(
        add_prefix_space=settings.get("add_prefix_space") is True
    )
    tokenizer.decoder = decoders.ByteLevel()
    added = optional_json(folder / ADDED_TOKENS)
    named = [_name(settings.get(key)) for key in ("bos_token", "eos_token", "pad_token", "unk_token")]
    tokenizer.add_tokens(sorted(added, key=lambda name: added[name] if type(added[name]) is int else 0))
    tokenizer.add_special_tokens(
        [name for name in (_GPT2_END, *named) if name in vocabulary or name in added]
    )
    return str(tokenizer.to_str()).encode()


def parse_tokenizer(content: bytes, folder: Path) -> Tokenizer:
    from tokenizers import Tokenizer

    try:
        tokenizer: Tokenizer = Tokenizer.from_buffer(content)
    except ValueError:
        raise damaged(folder / TOKENIZER) from None
    return tokenizer


def start_and_ends(
    folder: Path, config: Config, tokenizer: Tokenizer, size: int
) -> tuple[int, tuple[int, ...]]:
    """The tokenizer's word comes first. The configs' ids count only if they are among its added tokens.

    A model that was trained anew with other words often keeps GPT-2's 50256, which is then an ordinary word.
    """
    settings, added = optional_json(folder / TOKENIZER_CONFIG), tokenizer.get_added_tokens_decoder()
    configs = config, Config(optional_json(folder / GENERATION_CONFIG))

    def candidates(role: str) -> list[int]:
        named = tokenizer.token_to_id(_name(settings.get(f"{role}_token")))
        listed = [
            id for each in configs for id in each.ids(f"{role}_token_id", size) if id in added or not added
        ]
        return listed if named is None else [named, *listed]

    gpt2_end = tokenizer.token_to_id(_GPT2_END)
    ends = candidates("eos") or ([] if gpt2_end is None else [gpt2_end])
    # Llama's tokenizer puts its start token before any text.
    probe = tokenizer.encode("a")
    put_first = probe.ids[:1] if probe.special_tokens_mask[:1] == [1] else []
    if not (starts := put_first + candidates("bos") + ends):
        raise ModelFileError(
            "it names no start token; set bos_token_id in its config.json to a special token"
        )
    return starts[0], tuple(dict.fromkeys(ends))


def _name(token: object) -> str:
    """tokenizer_config.json gives a token as its text, or as a record with that text in it."""
    name = token.get("content") if isinstance(token, dict) else token
    return name if isinstance(name, str) and name.isprintable() else ""
