"""A pretrained model's weights in a safetensors file, as float32.

They are copied, not mapped: they may lie unaligned, and a mapped file that is overwritten would change a
model that is open. The safetensors library cannot give bfloat16 to NumPy.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from math import prod
from pathlib import Path

import numpy as np

from lmrepl.errors import ModelFileError
from lmrepl.formats.model_folder import damaged
from lmrepl.formats.native import MAX_HEADER_BYTES
from lmrepl.ids import Array

_STORED_AS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


@dataclass(frozen=True)
class Tensor:
    """Where a tensor lies."""

    name: str
    dtype: str
    shape: tuple[int, ...]
    path: Path
    first: int  # bytes from the start of the file
    stop: int
    version: tuple[int, ...]  # of the file, when its header was read

    def check(self) -> None:
        if self.dtype not in _STORED_AS:
            raise ModelFileError(
                f"its weight {self.name} is stored as {self.dtype!r}, and lmrepl reads only float32, float16 "
                "and bfloat16; choose a model that is not quantised"
            )
        if prod(self.shape) * np.dtype(_STORED_AS[self.dtype]).itemsize != self.stop - self.first:
            raise damaged(self.path)

    def read(self) -> Array:
        stored = np.empty(self.shape, _STORED_AS[self.dtype])
        with self.path.open("rb") as file:
            file.seek(self.first)
            if file.readinto(stored.data) != stored.nbytes or _version(file.fileno()) != self.version:
                raise ModelFileError(f"{self.path.name} changed while it was being read; try again")
        if self.dtype == "BF16":
            # A bfloat16 is the upper half of a float32.
            widened: Array = np.left_shift(stored, 16, dtype=np.uint32)
            return widened.view(np.float32)
        return stored.astype(np.float32, copy=False)


def list_tensors(path: Path) -> list[Tensor]:
    """Reads only the header: its length in 8 bytes, and then JSON."""
    with path.open("rb") as file:
        size, version = os.fstat(file.fileno()).st_size, _version(file.fileno())
        start = 8 + int.from_bytes(file.read(8), "little")
        if start > min(size, MAX_HEADER_BYTES):
            raise damaged(path)
        header = file.read(start - 8)
    tensors = []
    try:
        for name, entry in json.loads(header).items():
            if name != "__metadata__":
                first, stop = (start + int(offset) for offset in entry["data_offsets"])
                if not (start <= first <= stop <= size and name.isprintable()):
                    raise damaged(path)
                shape = tuple(map(int, entry["shape"]))
                tensors.append(Tensor(name, str(entry["dtype"]), shape, path, first, stop, version))
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise damaged(path) from None
    return tensors


def _version(descriptor: int) -> tuple[int, ...]:
    status = os.fstat(descriptor)
    return status.st_ino, status.st_size, status.st_mtime_ns


def write_tensors(tensors: Mapping[str, Array], path: Path) -> str:
    """As float32, one at a time, so that no second copy of a model is held. Gives the file's SHA-256."""
    header: dict[str, object] = {"__metadata__": {"format": "pt"}}
    stop = 0
    for name, array in tensors.items():
        first, stop = stop, stop + 4 * array.size
        header[name] = {"dtype": "F32", "shape": array.shape, "data_offsets": [first, stop]}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)  # so that the numbers are aligned
    digest = hashlib.sha256()
    with path.open("wb") as file:
        arrays = (np.ascontiguousarray(array, "<f4").data for array in tensors.values())
        for content in chain([memoryview(len(text).to_bytes(8, "little") + text)], arrays):
            file.write(content)
            digest.update(content)
    return digest.hexdigest()
