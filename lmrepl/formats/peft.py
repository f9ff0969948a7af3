"""A LoRA adapter as the peft library saves it, to be added to its base model's weights."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from lmrepl.errors import ModelFileError
from lmrepl.formats.model_folder import ADAPTER_CONFIG, ADAPTER_WEIGHTS, damaged, only_a_pickle, read_json
from lmrepl.formats.tensors import Tensor, list_tensors
from lmrepl.ids import Array
from lmrepl.models.transformer.config import Config
from lmrepl.models.transformer.families import Family

# Settings that we follow, or that have no bearing on the merged weights. Any other must be off.
_UNDERSTOOD = {"base_model_name_or_path", "revision", "r", "rank_pattern", "lora_alpha", "use_rslora"}
_UNDERSTOOD |= {
    "target_modules",
    "exclude_modules",
    "layers_to_transform",
    "layers_pattern",
    "fan_in_fan_out",
}
_UNDERSTOOD |= {"task_type", "inference_mode", "lora_dropout", "peft_version", "auto_mapping"}
_UNDERSTOOD |= {"megatron_core", "qalora_group_size"}
_ALLOWED = {"peft_type": ("LORA",), "bias": ("none",), "init_lora_weights": (True, "gaussian")}
_HALF = re.compile(r"base_model\.model\.(?P<module>.+)\.lora_(?P<half>[AB])\.weight")
_ADVICE = "merge it with peft's merge_and_unload, and open the result"


@dataclass(frozen=True)
class Change:
    """What an adapter adds to one stored matrix."""

    A: Tensor  # (rank, inputs)
    B: Tensor  # (outputs, rank)
    scale: float
    transposed: bool

    def read(self) -> Array:
        change: Array = self.B.read() * self.scale @ self.A.read()
        return change.T if self.transposed else change


def base_of(folder: Path) -> str:
    """The folder, or the repository with any revision, that the adapter was trained on."""
    settings = Config(read_json(folder / ADAPTER_CONFIG))
    if not isinstance(base := settings["base_model_name_or_path"], str) or not base.isprintable() or not base:
        raise ModelFileError(f"it is a peft adapter that names no base model; {_ADVICE}")
    return f"{base}@{settings['revision']}" if settings["revision"] else base


def read_changes(folder: Path, family: Family, stored: Mapping[str, Tensor]) -> dict[str, Change]:
    """By the name of the matrix in `stored`. Nothing if the folder has no adapter."""
    if not (folder / ADAPTER_CONFIG).is_file():
        return {}
    settings = read_json(folder / ADAPTER_CONFIG)
    for key, value in sorted(settings.items(), key=lambda item: item[0] != "peft_type"):
        if value and key not in _UNDERSTOOD and value not in _ALLOWED.get(key, ()):
            shown = json.dumps({key: value})[1:-1][:80]
            raise ModelFileError(
                f"its peft adapter has {shown}, and lmrepl merges only plain LoRA; {_ADVICE}"
            )
    if not (folder / ADAPTER_WEIGHTS).is_file():
        raise only_a_pickle("adapter_model.bin")

    halves: dict[str, dict[str, Tensor]] = {}
    for tensor in list_tensors(folder / ADAPTER_WEIGHTS):
        match = _HALF.fullmatch(tensor.name)
        name = family.plain_name(f"{match['module']}.weight") if match else ""
        if not match or not name.startswith(f"{family.layer}."):
            raise ModelFileError(f"its peft adapter has {tensor.name}, which lmrepl cannot merge; {_ADVICE}")
        tensor.check()
        halves.setdefault(name, {})[match["half"]] = tensor

    changes, alpha = {}, Config(settings).number("lora_alpha", 8)
    for name, pair in halves.items():
        A, B = pair.get("A"), pair.get("B")
        if not (A and B and len(A.shape) == len(B.shape) == 2 and A.shape[0] == B.shape[1] > 0):
            raise damaged(folder / ADAPTER_WEIGHTS)
        shape, rank = (B.shape[0], A.shape[1]), A.shape[0]
        if name not in stored or stored[name].shape != (shape[::-1] if family.transposed else shape):
            raise ModelFileError(
                f"its peft adapter does not fit the base model's {name}; check which it needs"
            )
        scale = alpha / (math.sqrt(rank) if settings.get("use_rslora") else rank)
        changes[name] = Change(A, B, scale, family.transposed)
    return changes
