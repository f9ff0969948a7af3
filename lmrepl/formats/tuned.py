"""A fine-tuned model as a folder that transformers opens too, and our own notes in it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from lmrepl.errors import ModelFileError
from lmrepl.formats.digests import digest
from lmrepl.formats.model_folder import CONFIG, TOKENIZER_CONFIG, WEIGHTS, damaged, read_json
from lmrepl.formats.tensors import write_tensors
from lmrepl.models.transformer.families import Family
from lmrepl.models.transformer.model import Transformer
from lmrepl.results.training import Epoch

NOTES = "fine_tuning.json"


@dataclass(frozen=True)
class Notes:
    settings: dict[str, object] = field(default_factory=dict)
    history: tuple[Epoch, ...] = ()
    chat: dict[str, Any] | None = None  # as `Chat.to_json` gives it
    sha256: str | None = None  # of the weights' file

    def check_weights(self, folder: Path) -> None:
        if self.sha256 and digest(folder / WEIGHTS) != self.sha256:
            raise ModelFileError(
                f"{WEIGHTS} has changed since it was saved, and may be damaged; get a new copy, or delete "
                f"{NOTES} if you changed it yourself"
            )


def write_tuned(
    folder: Path, model: Transformer, family: Family, files: Mapping[str, bytes], chat: dict[str, Any] | None
) -> None:
    """Fills an empty folder. `files` are the base model's, without its weights."""
    config = json.loads(files[CONFIG])
    for stale in ("torch_dtype", "_name_or_path"):
        config.pop(stale, None)
    # Rounding to the base model's bfloat16 would lose part of what was learnt, and transformers obeys this.
    config |= {
        "dtype": "float32",
        "bos_token_id": model.start_id,
        "tie_word_embeddings": model.architecture.tied,
    }
    # Without a class, transformers would guess one from the family, and might cut text another way.
    tokenizer_config = {TOKENIZER_CONFIG: _json({"tokenizer_class": "PreTrainedTokenizerFast"})}
    for name, content in (tokenizer_config | dict(files) | {CONFIG: _json(config)}).items():
        (folder / name).write_bytes(content)
    sha256 = write_tensors(family.tensors(model.architecture, model.weights), folder / WEIGHTS)
    (folder / NOTES).write_bytes(_json(asdict(Notes(model.settings, model.history, chat, sha256))))


def read_notes(folder: Path) -> Notes:
    """Empty ones for a folder that lmrepl did not write."""
    if not (folder / NOTES).is_file():
        return Notes()
    from lmrepl.models.neural.network import read_epoch

    stored = read_json(folder / NOTES)
    try:
        history = tuple(map(read_epoch, stored["history"]))
        return Notes(dict(stored["settings"]), history, stored["chat"], str(stored["sha256"]))
    except (LookupError, TypeError, ValueError, ModelFileError):
        raise damaged(folder / NOTES) from None


def _json(values: Mapping[str, object]) -> bytes:
    return json.dumps(values, indent=1).encode() + b"\n"
