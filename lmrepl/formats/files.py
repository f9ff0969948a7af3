"""Reads a model by its content, and writes one in a chosen format, all at once or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lmrepl.errors import ModelFileError
from lmrepl.formats.bundle import Bundle
from lmrepl.formats.native import looks_native, read_native, write_native
from lmrepl.formats.places import SUFFIX, check_writable, unwritable
from lmrepl.models.base import embeddings_of


def read_bundle(path: Path, verify: bool = False, *, mapped: bool = False) -> Bundle:
    """`mapped` is as in `read_native`; `verify` overrules it."""
    try:
        if not path.is_file():
            raise ModelFileError(f"{path} is a folder or a pipe; give a model's file.")
        with path.open("rb") as file:
            head = file.read(16)
    except OSError as error:
        raise ModelFileError(f"Cannot read {path}: {error.strerror}.") from None
    if looks_native(head) or path.suffix == SUFFIX:
        return read_native(path, mapped and not verify)
    from lmrepl.formats.arpa.reader import read_arpa

    return read_arpa(path)


def write_bundle(bundle: Bundle, path: Path, kind: str) -> None:
    """`kind` is safetensors, arpa or vec."""
    check_writable(path, kind)
    with replacing(path) as temporary:
        if kind == "arpa":
            from lmrepl.formats.arpa.writer import write_arpa

            write_arpa(bundle, temporary, compress=path.suffix.lower() == ".gz")
        elif kind == "vec":
            write_word2vec(bundle, temporary)
        else:
            write_native(bundle, temporary)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a temporary path to fill, and renames it over `path`, or over what `path` links to."""
    target = path.resolve()
    temporary = target.with_name(f".lmrepl-{os.urandom(8).hex()}.tmp")
    try:
        temporary.touch(exist_ok=False)
        mode = (target if target.exists() else temporary).stat().st_mode
        yield temporary
        with temporary.open("r+b") as file:
            os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file
        temporary.chmod(mode)  # safetensors leaves its files private
        temporary.replace(target)
    except OSError as error:
        raise unwritable(path, error) from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_word2vec(bundle: Bundle, path: Path) -> None:
    vectors = embeddings_of(bundle.model)  # (V, width)
    template = "%s" + " %.7g" * vectors.shape[1] + "\n"
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        file.write(f"{len(vectors)} {vectors.shape[1]}\n")
        for word, vector in zip(bundle.codec.vocabulary.words, vectors, strict=True):
            # The format parts its fields at spaces, and the token that ends a paragraph has one.
            file.write(template % (word.replace(" ", "_"), *vector.tolist()))
