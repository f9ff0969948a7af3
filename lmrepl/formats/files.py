"""Reads a model by its content, and writes one in a chosen format."""

from pathlib import Path

from lmrepl.errors import ModelFileError
from lmrepl.formats.atomic import replacing
from lmrepl.formats.bundle import Bundle
from lmrepl.formats.native import looks_native, read_native, write_native
from lmrepl.formats.places import SUFFIX, check_writable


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
            from lmrepl.formats.word2vec import write_word2vec

            write_word2vec(bundle, temporary)
        else:
            write_native(bundle, temporary)
