"""The model file: safetensors, with one JSON document in its metadata. See docs/file-format.md."""

import json
import mmap
import os
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from lmrepl.errors import LmreplError, ModelFileError, NewerModelError
from lmrepl.formats import checksum, provenance
from lmrepl.formats.bundle import Bundle
from lmrepl.ids import Array
from lmrepl.limits import require_memory
from lmrepl.models import kinds
from lmrepl.models.base import checked
from lmrepl.tokens.stored import unpack_codec

FORMAT_VERSION = 3
MAX_HEADER_BYTES = 100_000_000  # safetensors' own limit

_TEXT = "text."  # then the hash of a kept text
_DTYPES = {"U8": "u1", "U16": "<u2", "U32": "<u4", "I64": "<i8", "F32": "<f4"}
# What reading JSON of the wrong shape can raise.
MISSHAPEN = (LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
_ALWAYS_READ_BYTES = 16 * 2**20  # up to here, nobody notices the time that reading takes


def looks_native(head: bytes) -> bool:
    """A safetensors file opens with its header's length in 8 bytes, low first, and then the JSON."""
    return head[8:10] == b'{"' and head[4:8] == bytes(4)


def write_native(bundle: Bundle, path: Path) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    text, arrays = bundle.text_codec("Saving").pack()
    model, model_arrays = kinds.pack(bundle.model, "model.")
    narrowest = np.min_scalar_type(bundle.model.size - 1)
    arrays |= {_TEXT + hash: ids.astype(narrowest) for hash, ids in bundle.texts.items()}
    trained_on = provenance.pack(bundle.provenance, named=bool(bundle.texts))
    document: dict[str, Any] = {"text": text, "model": model, "trained_on": trained_on}
    about = bundle.model.describe()
    document["about"] = {"title": about.title, "settings": about.settings}
    if bundle.form:
        document["form"], form_arrays = bundle.form.pack(private=not bundle.texts)
        arrays |= form_arrays
    # safetensors writes a strided array's memory as if it were not strided.
    arrays = {name: np.ascontiguousarray(array) for name, array in (arrays | model_arrays).items()}
    document |= {"format": FORMAT_VERSION, "crc32": _checksum(arrays)}
    document["metadata_crc32"] = _metadata_checksum(json.loads(json.dumps(document)))  # as it will be read
    try:
        save_file(arrays, path, metadata={"lmrepl": json.dumps(document, sort_keys=True)})
    except SafetensorError as error:
        raise OSError(str(error).rpartition(": ")[2]) from None


def read_native(path: Path, mapped: bool = False) -> Bundle:
    """Reads the file whole and checks it, so that nothing done to the file later touches the model.

    `mapped` checks a large file where it lies, which spares the copy. Writing into a mapped file changes
    the model, and shortening it kills the process, so that is for one quick answer only.
    """
    try:
        mapped = mapped and path.stat().st_size > _ALWAYS_READ_BYTES
        header, content = _open(path, mapped)
        if "lmrepl" not in header.get("__metadata__", ()):
            raise ModelFileError(f"{path} is a safetensors file, but not one that lmrepl wrote.")
        document = json.loads(header.pop("__metadata__")["lmrepl"])
        if document["format"] > FORMAT_VERSION:
            raise _newer(path, f"it has format {document['format']}")
        arrays = {name: _view(content, **entry) for name, entry in header.items()}
    except OSError as error:
        raise ModelFileError(f"Cannot read {path}: {error.strerror or error}.") from None
    except (ValueError, *MISSHAPEN):
        raise _damaged(path, "its header is broken, or it was cut short") from None
    try:
        if _checksum(arrays) != document["crc32"]:
            raise ValueError("its arrays do not match their checksum")
        codec = unpack_codec(document["text"], arrays)
        model = kinds.unpack(document["model"], arrays, "model.", len(codec.vocabulary))
        texts = {
            name.removeprefix(_TEXT): checked(arrays, name, "u", (None,))
            for name in arrays
            if name.startswith(_TEXT)
        }
        form = None
        if "form" in document:
            from lmrepl.corpus.forms import unpack_form

            form = unpack_form(document["form"], arrays, len(codec.vocabulary))
        if document["format"] >= 3 and _metadata_checksum(document) != document["metadata_crc32"]:
            raise ValueError("its settings do not match their checksum")
        return Bundle(codec, model, provenance.unpack(document["trained_on"]), texts, form)
    except NewerModelError as error:
        raise _newer(path, str(error)) from None
    except (LmreplError, ValueError) as error:
        raise _damaged(path, str(error).rstrip(".")) from None
    except MISSHAPEN:
        raise _damaged(path, "its settings are incomplete") from None


def _open(path: Path, mapped: bool) -> tuple[dict[str, Any], Array]:
    """The header and the bytes after it, from one opening: another process may be replacing the file."""
    with path.open("rb") as file:
        if mapped:
            data = np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)
        else:
            size = os.fstat(file.fileno()).st_size
            require_memory(size, f"Opening {path}", "close other programs, or use a smaller model")
            data = np.empty(size, np.uint8)
            data = data[: file.readinto(data.data)]
            data.flags.writeable = False
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    if start > min(len(data), MAX_HEADER_BYTES):
        raise ValueError
    return json.loads(data[8:start].tobytes()), data[start:]


def _view(content: Array, dtype: str, shape: list[int], data_offsets: list[int]) -> Array:
    first, stop = data_offsets
    if not 0 <= first <= stop <= len(content):
        raise ValueError
    return content[first:stop].view(_DTYPES[dtype]).reshape(shape)


def read_metadata(path: Path) -> dict[str, Any]:
    """Unchecked, and without reading the arrays."""
    with path.open("rb") as file:
        header = json.loads(file.read(min(int.from_bytes(file.read(8), "little"), MAX_HEADER_BYTES)))
    return dict(json.loads(header["__metadata__"]["lmrepl"]))


def _checksum(arrays: dict[str, Array]) -> int:
    return checksum.crc32([arrays[name] for name in sorted(arrays)])


def _metadata_checksum(document: dict[str, Any]) -> int:
    others = {name: value for name, value in document.items() if name != "metadata_crc32"}
    return zlib.crc32(json.dumps(others, sort_keys=True).encode())


def _damaged(path: Path, cause: str) -> ModelFileError:
    return ModelFileError(f"{path} is damaged ({cause}); restore it from a copy, or train it again.")


def _newer(path: Path, cause: str) -> NewerModelError:
    return NewerModelError(f"{path} comes from a newer lmrepl ({cause}); upgrade lmrepl to open it.")
