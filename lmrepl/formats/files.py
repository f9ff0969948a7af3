"""Reads a model by its content, and writes one in a chosen format, all at once or not at all."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lmrepl.errors import ModelFileError
from lmrepl.formats import places
from lmrepl.formats.bundle import Bundle
from lmrepl.formats.native import looks_native, read_native, write_native
from lmrepl.formats.places import SUFFIX, check_writable, unwritable
from lmrepl.home import data_folder
from lmrepl.models.base import embeddings_of

log = logging.getLogger("lmrepl")


def read_bundle(path: Path, *, mapped: bool = False) -> Bundle:
    """`mapped` is as in `read_native`."""
    try:
        if not path.is_file():
            raise ModelFileError(f"{path} is a folder or a pipe; give a model's file.")
        with path.open("rb") as file:
            head = file.read(16)
    except OSError as error:
        raise ModelFileError(f"Cannot read {path}: {error.strerror}.") from None
    if looks_native(head) or path.suffix == SUFFIX:
        return read_native(path, mapped)
    from lmrepl.formats.arpa.reader import read_arpa

    return read_arpa(path)


def write_bundle(bundle: Bundle, path: Path, kind: str) -> None:
    """`kind` is safetensors, arpa or vec."""
    with saving(path, kind) as temporary:
        if kind == "arpa":
            from lmrepl.formats.arpa.writer import write_arpa

            write_arpa(bundle, temporary, compress=path.suffix.lower() == ".gz")
        elif kind == "vec":
            write_word2vec(bundle, temporary)
        else:
            write_native(bundle, temporary)


@contextmanager
def saving(path: Path, kind: str) -> Iterator[Path]:
    """As `replacing`, for a model. One that loses its saved name is kept as NAME.previous."""
    check_writable(path, kind)
    displaced = []
    with replacing(path, folder=kind == "folder") as temporary:
        yield temporary
        if places.has_saved_name(path, kind):
            displaced = [old for old in places.replaced_by(path, kind) if _differ(old, temporary)]
        for old in displaced:
            _keep_as_previous(old, stays=old == path and kind != "folder")
    if displaced:
        name = places.model_name(path)
        log.info("The earlier %s is kept; open it as %s.", name, name + places.PREVIOUS)


@contextmanager
def replacing(path: Path, folder: bool = False) -> Iterator[Path]:
    """Gives a temporary file or folder to fill, and renames it over `path`, or over what `path` links to."""
    target = path.resolve()
    temporary, aside = _temporary_beside(target), _temporary_beside(target)
    try:
        if folder:
            temporary.mkdir()
        else:
            temporary.touch(exist_ok=False)
        mode = (target if target.exists() else temporary).stat().st_mode
        if target.parent == (data_folder() / "models").resolve():
            mode &= ~0o077
        yield temporary
        for written in temporary.iterdir() if folder else [temporary]:
            with written.open("r+b") as file:
                os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file
            written.chmod(mode & 0o666)  # safetensors leaves its files private
        temporary.chmod(mode)
        if folder and target.exists():  # only a file can be renamed over another
            target.rename(aside)
        try:
            temporary.replace(target)
        finally:
            if aside.exists() and not target.exists():
                aside.rename(target)
        _remove(aside)
    except OSError as error:
        raise unwritable(path, error) from None
    finally:
        with suppress(OSError):
            _remove(temporary)


def _differ(old: Path, new: Path) -> bool:
    """Saving one model twice must not push out the one before it. An empty file only reserves a name."""
    import filecmp

    if old.is_dir() and new.is_dir():
        names = [path.name for path in new.iterdir()]
        return filecmp.cmpfiles(old, new, names, shallow=False)[0] != names
    return old.stat().st_size > 0 and not filecmp.cmp(old, new, shallow=False)


def _keep_as_previous(old: Path, stays: bool) -> None:
    """With `stays`, `old` is there until a rename replaces it, so that its name never lacks a model."""
    import shutil

    name = places.model_name(old) + places.PREVIOUS
    previous = places.stored_at(old.parent, name, "folder" if old.is_dir() else "safetensors")
    for older in places.saved_as(old.parent, name):
        if older != previous or older.is_dir():
            _remove(older)
    if not stays:
        old.replace(previous)
        return
    copy = _temporary_beside(old)
    try:
        try:
            copy.hardlink_to(old.resolve())
        except OSError:  # a file system without hard links
            shutil.copy(old, copy)
        copy.replace(previous)
    finally:
        _remove(copy)


def _temporary_beside(path: Path) -> Path:
    return path.with_name(f".lmrepl-{os.urandom(8).hex()}.tmp")


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        import shutil

        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink(missing_ok=True)


def write_word2vec(bundle: Bundle, path: Path) -> None:
    vectors = embeddings_of(bundle.model)  # (V, width)
    template = "%s" + " %.7g" * vectors.shape[1] + "\n"
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        file.write(f"{len(vectors)} {vectors.shape[1]}\n")
        for word, vector in zip(bundle.codec.vocabulary.words, vectors, strict=True):
            # The format parts its fields at spaces, and the token that ends a paragraph has one.
            file.write(template % (word.replace(" ", "_"), *vector.tolist()))
