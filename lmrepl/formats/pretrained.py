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
from lmrepl.formats.hub import HubModel
from lmrepl.formats.model_folder import CONFIG, TOKENIZER, missing, read_json, weight_files
from lmrepl.formats.places import HUB_PREFIX
from lmrepl.formats.tensors import Tensor, list_tensors
from lmrepl.ids import Array
from lmrepl.limits import require_memory
from lmrepl.models.transformer.architecture import Architecture
from lmrepl.models.transformer.config import Config
from lmrepl.models.transformer.families import CONSTANTS, Family, family_of
from lmrepl.models.transformer.model import Transformer
from lmrepl.tokens.subwords import Subwords

_READING_THREADS = 4


@dataclass(frozen=True)
class Pretrained:
    model: Transformer
    subwords: Subwords
    family: str  # such as "GPT-2"
    end_ids: tuple[int, ...]  # the tokens with which the model ends a text
    folder: Path


def download_size(name: str | Path) -> int:
    """The bytes that `open_pretrained` would download; 0, with no request, for a folder or a cached model.

    It fetches config.json, and raises now whatever that shows to be wrong with the model.
    """
    with _opening(name):
        if not _is_on_hub(name) or (remote := HubModel.named(str(name))).cached():
            return 0
        _plan(name, remote.config())
        return sum(remote.files().values())


def open_pretrained(name: str | Path, *, progress: bool = False) -> Pretrained:
    """Downloads what the cache lacks. `progress` draws bars for that, if stderr is a terminal."""
    with _opening(name):
        if not _is_on_hub(name):
            return _read(name, Path(name), Path(name).resolve().name)
        remote = HubModel.named(str(name))
        if not (folder := remote.cached()):
            _plan(name, remote.config())
            folder = remote.download(progress=progress)
        return _read(name, folder, remote.repository.partition("/")[2])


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
    config = Config(read_json(config_file))
    family = family_of(config)
    architecture = family.architecture(config)
    require_memory(4 * architecture.parameters, str(name), "choose a smaller model, such as hf:distilgpt2")
    return config, family, architecture


def _read(name: str | Path, folder: Path, short_name: str) -> Pretrained:
    if not (folder / CONFIG).is_file():
        raise missing(CONFIG)
    config, family, architecture = _plan(name, folder / CONFIG)
    files = weight_files(lambda file: (folder / file).is_file(), folder.joinpath)
    end_ids = config.ids("eos_token_id", architecture.size)
    start_ids = config.ids("bos_token_id", architecture.size) or end_ids
    if not start_ids:
        raise ModelFileError(
            "its config.json has no bos_token_id within the vocabulary; set it to the start token"
        )

    stored = {
        tensor.name.removeprefix(family.prefix): tensor
        for file in files
        for tensor in list_tensors(folder / file)
    }
    # Some files hold U although the config ties it to E. As in transformers, it counts if it differs.
    as_stored = replace(
        architecture, tied=architecture.tied and f"{family.names['U'][0]}.weight" not in stored
    )
    sources = _sources(family, as_stored, stored)

    def read(weight: str) -> Array:
        array = family.assemble(architecture, weight, [tensor.read() for tensor in sources[weight]])
        # OpenBLAS streams a matrix a third faster along its longer side, and GPT-2 stores this one across it.
        return np.ascontiguousarray(array) if weight.endswith(".down") else array

    # Reading and converting release the interpreter's lock, so they go on while the tokenizer is parsed.
    pool = ThreadPoolExecutor(_READING_THREADS)
    try:
        arrays = pool.map(read, sources)
        subwords = Subwords.from_file(folder / TOKENIZER, architecture.size)
        weights = dict(zip(sources, arrays, strict=True))
    finally:
        pool.shutdown(cancel_futures=True)
    if architecture != as_stored and np.array_equal(weights["U"], weights["E"]):
        del weights["U"]
    model = Transformer(replace(architecture, tied="U" not in weights), weights, start_ids[0], short_name)
    return Pretrained(model, subwords, family.title, end_ids, folder)


def _sources(
    family: Family, architecture: Architecture, stored: dict[str, Tensor]
) -> dict[str, list[Tensor]]:
    """The tensors that make each of our weights. The files must hold just what the config calls for."""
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
    return {weight: [stored[name] for name in shapes] for weight, shapes in sources.items()}
