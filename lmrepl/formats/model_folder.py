"""The files of a pretrained model, which are the same in a folder and on the Hub."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lmrepl.errors import ModelFileError

CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"
VOCABULARY, MERGES = "vocab.json", "merges.txt"  # GPT-2's tokenizer, from before there was tokenizer.json
TOKENIZER_CONFIG, GENERATION_CONFIG = "tokenizer_config.json", "generation_config.json"
ADAPTER_CONFIG, ADAPTER_WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
ADDED_TOKENS, CHAT_TEMPLATE = "added_tokens.json", "chat_template.jinja"
# A model may have any of these too.
OPTIONAL = (TOKENIZER_CONFIG, GENERATION_CONFIG, ADDED_TOKENS, CHAT_TEMPLATE, ADAPTER_CONFIG, ADAPTER_WEIGHTS)
_SHARD_INDEX = "model.safetensors.index.json"
_PICKLES = ("pytorch_model.bin", "pytorch_model.bin.index.json")


def read_json(path: Path) -> dict[str, Any]:
    try:
        values = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise damaged(path)
    return values


def optional_json(path: Path) -> dict[str, Any]:
    return read_json(path) if path.is_file() else {}


def needed_files(exists: Callable[[str], bool], fetch: Callable[[str], Path]) -> list[str]:
    """The names of the tokenizer's files and the weights', once it is sure that none is missing."""
    if exists(WEIGHTS):
        weights = [WEIGHTS]
    elif exists(_SHARD_INDEX):
        weights = _shards(fetch(_SHARD_INDEX))
    elif any(map(exists, _PICKLES)):
        raise only_a_pickle(_PICKLES[0])
    else:
        weights = [WEIGHTS]
    is_old = not exists(TOKENIZER) and exists(VOCABULARY)
    names = [VOCABULARY, MERGES, *weights] if is_old else [TOKENIZER, *weights]
    for name in (CONFIG, *names):
        if not exists(name):
            raise missing(name)
    return names


def only_a_pickle(name: str) -> ModelFileError:
    return ModelFileError(
        f"its weights are only in a pickle ({name}), which can run code and is never opened; "
        "choose a copy with safetensors weights"
    )


def missing(name: str) -> ModelFileError:
    return ModelFileError(
        f"it has no {name}; a pretrained model is a folder with {CONFIG}, {TOKENIZER} and safetensors weights"
    )


def damaged(path: Path) -> ModelFileError:
    """In the Hub's cache the path is only a link, and the client would link the same damaged file again."""
    target = path.resolve()
    is_cached = target.parent.name == "blobs"
    advice = f"delete {target}, and it will be downloaded again" if is_cached else f"get a new copy of {path}"
    return ModelFileError(f"{path.name} is cut short or damaged; {advice}")


def _shards(index: Path) -> list[str]:
    places = read_json(index).get("weight_map")
    if not (isinstance(places, dict) and places and all(map(_is_shard_name, places.values()))):
        raise ModelFileError(f"{index.name} does not list safetensors files beside it; download it again")
    return sorted(set(places.values()))


def _is_shard_name(name: object) -> bool:
    return (
        isinstance(name, str)
        and name.isprintable()
        and Path(name).name == name
        and name.endswith(".safetensors")
    )
