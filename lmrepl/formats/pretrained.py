"""A pretrained transformer, from a folder or from hf:ORG/NAME[@REVISION].

Only JSON and safetensors files are read, so no code or pickle of a model's is ever run.
"""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lmrepl.errors import ModelFileError
from lmrepl.formats import model_folder, peft
from lmrepl.formats.digests import check_download
from lmrepl.formats.hub import HubModel
from lmrepl.formats.model_folder import (
    ADAPTER_CONFIG,
    CONFIG,
    TOKENIZER,
    missing,
    needed_files,
    read_json,
)
from lmrepl.formats.places import HUB_PREFIX
from lmrepl.formats.provenance import Provenance, read_folder
from lmrepl.formats.tensors import Tensor, list_tensors
from lmrepl.formats.tokenizer_files import parse_tokenizer, start_and_ends, tokenizer_json
from lmrepl.formats.tuned import Notes, read_notes
from lmrepl.ids import Array
from lmrepl.limits import require_memory
from lmrepl.models.threads import free_cores
from lmrepl.models.transformer.architecture import Architecture, Weights
from lmrepl.models.transformer.config import Config
from lmrepl.models.transformer.families import CONSTANTS, Family, family_of
from lmrepl.models.transformer.model import Transformer
from lmrepl.tokens.subwords import Subwords

_READING_THREADS = 4
# With config.json and tokenizer.json, these go into the folder of a model that is fine-tuned from this one.
_HANDED_ON = (model_folder.TOKENIZER_CONFIG, model_folder.GENERATION_CONFIG, model_folder.CHAT_TEMPLATE)


@dataclass(frozen=True)
class Pretrained:
    model: Transformer
    subwords: Subwords
    family: Family
    end_ids: tuple[int, ...]  # the tokens with which the model ends a text
    source: str | Path | None  # what opens it again; with `folder`, None until a fine-tuned model is saved
    folder: Path | None
    files: dict[str, bytes]  # its settings and its tokenizer, by file name
    notes: Notes
    trained_on: tuple[Provenance, ...]  # the texts that it has learnt here

    @property
    def has_chat_template(self) -> bool:
        settings = self.files.get(model_folder.TOKENIZER_CONFIG, b"")
        return model_folder.CHAT_TEMPLATE in self.files or b'"chat_template": "' in settings


def download_size(name: str | Path) -> int:
    """The bytes that `open_pretrained` would download; 0, with no request, for a folder or a cached model.

    It fetches config.json, and raises now whatever that shows to be wrong with the model.
    """
    with _opening(name):
        base = _base_of(name)
        if not _is_on_hub(base) or (remote := HubModel.named(str(base))).cached():
            return 0
        _plan(name, remote.config())
        return sum(remote.files().values())


def open_pretrained(name: str | Path, *, progress: bool = False) -> Pretrained:
    """Downloads what the cache lacks. `progress` draws bars for that, if stderr is a terminal."""
    free_cores()  # so that the machine's load is known by the first question
    with _opening(name):
        folder = Path(base := _base_of(name))
        if _is_on_hub(base):
            remote = HubModel.named(str(base))
            if not (cached := remote.cached()):
                _plan(name, remote.config())
            folder = cached or remote.download(progress=progress)
        if _is_on_hub(name):
            return _read(name, folder, folder, remote.repository.partition("/")[2])
        return _read(name, folder, Path(name), Path(name).resolve().name)


def _base_of(name: str | Path) -> str | Path:
    """The name itself, unless it is a folder with a peft adapter and no model beside that."""
    folder = Path(name)
    if _is_on_hub(name) or (folder / CONFIG).is_file() or not (folder / ADAPTER_CONFIG).is_file():
        return name
    base = peft.base_of(folder)
    if Path(base).is_dir():
        return Path(base)
    if base.count("/") > 1 or base.startswith((".", "/")):
        raise ModelFileError(
            f"it is a peft adapter of {base}, which is not here; copy that model's files into it"
        )
    return HUB_PREFIX + base


def _is_on_hub(name: str | Path) -> bool:
    return str(name).startswith(HUB_PREFIX)


@contextmanager
def _opening(name: str | Path) -> Iterator[None]:
    try:
        yield
    except ModelFileError as error:
        raise ModelFileError(f"Cannot open {name}: {error}.") from None
    except OSError as error:
        raise ModelFileError(f"Cannot open {name}: {error.filename}: {error.strerror}.") from None


def _plan(name: str | Path, config_file: Path) -> tuple[Config, Family, Architecture]:
    """All that can be checked without the weights."""
    check_download(config_file)
    config = Config(read_json(config_file))
    family = family_of(config)
    architecture = family.architecture(config)
    require_memory(4 * architecture.parameters, str(name), "choose a smaller model, such as hf:distilgpt2")
    return config, family, architecture


def _read(name: str | Path, folder: Path, adapter: Path, short_name: str) -> Pretrained:
    """`adapter` is the folder that may hold a peft adapter."""
    if not (folder / CONFIG).is_file():
        raise missing(CONFIG)
    config, family, architecture = _plan(name, folder / CONFIG)
    needed, notes = needed_files(lambda file: (folder / file).is_file(), folder.joinpath), read_notes(folder)
    present = [file for file in model_folder.OPTIONAL if (folder / file).is_file()]
    stored = {
        family.plain_name(tensor.name): tensor
        for file in needed
        if file.endswith(".safetensors")
        for tensor in list_tensors(folder / file)
    }
    # Some files hold U although the config ties it to E. As in transformers, it counts if it differs.
    as_stored = replace(
        architecture, tied=architecture.tied and f"{family.names['U'][0]}.weight" not in stored
    )
    sources, changes = _sources(family, as_stored, stored), peft.read_changes(adapter, family, stored)

    def read(weight: str) -> Array:
        tensors = [_read_tensor(stored[each], changes.get(each)) for each in sources[weight]]
        array = family.assemble(architecture, weight, tensors)
        # OpenBLAS streams a matrix a third faster along its longer side, and GPT-2 stores this one across it.
        return np.ascontiguousarray(array) if weight.endswith(".down") else array

    # Hashing, reading and converting release the interpreter's lock, and go on while the tokenizer is parsed.
    pool = ThreadPoolExecutor(_READING_THREADS)
    try:
        checks = [pool.submit(check_download, folder / file) for file in (*needed, *present)]
        checks.append(pool.submit(notes.check_weights, folder))
        arrays = pool.map(read, sources)
        files = {
            file: (folder / file).read_bytes() for file in (CONFIG, *present) if file in (CONFIG, *_HANDED_ON)
        }
        files[TOKENIZER] = tokenizer_json(folder, config)
        tokenizer = parse_tokenizer(files[TOKENIZER], folder)
        for check in checks:
            check.result()
        weights: Weights = dict(zip(sources, arrays, strict=True))
    finally:
        pool.shutdown(cancel_futures=True)
    start_id, end_ids = start_and_ends(folder, config, tokenizer, architecture.size)
    subwords = Subwords(tokenizer, architecture.size)
    if architecture != as_stored and np.array_equal(weights["U"], weights["E"]):
        del weights["U"]
    architecture = replace(architecture, tied="U" not in weights)
    model = Transformer(architecture, weights, start_id, short_name, notes.settings, notes.history)
    source = name if _is_on_hub(name) else Path(name).resolve()
    return Pretrained(model, subwords, family, end_ids, source, folder, files, notes, read_folder(folder))


def _read_tensor(tensor: Tensor, change: peft.Change | None) -> Array:
    with np.errstate(all="ignore"):
        array = tensor.read() + change.read() if change else tensor.read()
        if not np.isfinite(array.sum()):
            raise ModelFileError(
                f"its weight {tensor.name} has a value that is not a number, as after a training that "
                "diverged; choose another copy"
            )
    return array


def _sources(family: Family, architecture: Architecture, stored: dict[str, Tensor]) -> dict[str, list[str]]:
    """The names of the tensors that make each of our weights. The files must hold just those."""
    unused = {name for name in stored if not name.endswith(CONSTANTS)}
    mismatch = "so its config.json and its weights do not belong together; download it again"
    sources = family.sources(architecture)
    for shapes in sources.values():
        for name, shape in shapes.items():
            if name not in stored:
                raise ModelFileError(f"the weight {name} is missing, {mismatch}")
            if stored[name].shape != shape:
                raise ModelFileError(f"the weight {name} is {stored[name].shape} and not {shape}, {mismatch}")
            stored[name].check()
            unused.remove(name)
    if unused:
        raise ModelFileError(
            f"it has a weight, {min(unused)}, that a {family.title} model with its config.json does not use; "
            "choose another model"
        )
    return {weight: list(shapes) for weight, shapes in sources.items()}
