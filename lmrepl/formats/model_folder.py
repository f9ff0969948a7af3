"""The files of a pretrained model, which are the same in a folder and on the Hub."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lmrepl.errors import ModelFileError

CONFIG, TOKENIZER = "config.json", "tokenizer.json"
_WEIGHTS, _SHARD_INDEX = "model.safetensors", "model.safetensors.index.json"
_PICKLES = ("pytorch_model.bin", "pytorch_model.bin.index.json")


def read_json(path: Path) -> dict[str, Any]:
    try:
        values = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise damaged(path)
    return values


def weight_files(exists: Callable[[str], bool], fetch: Callable[[str], Path]) -> list[str]:
    """The names of the weights' files, once it is sure that no file of the model is missing."""
    if exists(_WEIGHTS):
        names = [_WEIGHTS]
    elif exists(_SHARD_INDEX):
        names = _shards(fetch(_SHARD_INDEX))
    elif any(map(exists, _PICKLES)):
        raise ModelFileError(
            "its weights are only in a pickle (pytorch_model.bin), which can run code and is never opened; "
            "choose a copy with safetensors weights"
        )
    else:
        names = [_WEIGHTS]
    for name in (CONFIG, TOKENIZER, *names):
        if not exists(name):
            raise missing(name)
    return names


def missing(name: str) -> ModelFileError:
    return ModelFileError(
        f"it has no {name}; a pretrained model is a folder with {CONFIG}, {TOKENIZER} and safetensors weights"
    )


def damaged(path: Path) -> ModelFileError:
    return ModelFileError(f"{path.name} is cut short or damaged; delete {path} and download it again")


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
