"""From what a person names (files, folders, corpora, standard input) to texts."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lmrepl.corpus import catalogue
from lmrepl.errors import CorpusError
from lmrepl.reading.files import STDIN, NotText, Source, label, read_text

NOT_TEXT = "non-text file"

_COMPRESSED = (".gz", ".bz2", ".xz")


class Document(NamedTuple):
    label: str  # for messages
    text: str
    encoding: str = "utf-8"
    path: Path | None = None
    kind: str = ""  # the file's ending, such as ".csv"
    in_folder: bool = False


class Origin(NamedTuple):
    """A source that has been found, but not yet read."""

    name: str
    source: Source
    pretokenized: bool = False
    listed: Sequence[Path] = ()  # its files, if it is in the catalogue


def find(source: Source) -> Origin:
    """An existing file or folder, else a name in the catalogue."""
    if source == STDIN:
        return Origin("stdin", STDIN)
    text = os.fspath(source)
    path = os.path.expanduser(text)  # noqa: PTH111 (Path raises on an unknown user, and takes "" for ".")
    if os.path.exists(path):  # noqa: PTH110
        absolute = Path(path).absolute()
        name = absolute.resolve().name if absolute.is_dir() else _uncompressed(absolute).stem
        return Origin(name.encode(errors="replace").decode() or "corpus", Path(path))
    if text == catalogue.PYTHON_DOCS:
        return Origin(text, text)
    if text in catalogue.names():
        files, pretokenized = catalogue.locate(text)
        return Origin(text, text, pretokenized, files)
    if os.sep in text or Path(text).suffix:
        raise CorpusError(f"There is no file or folder {text!r}.")
    raise CorpusError(f"There is no file, folder or corpus named {text!r}; {catalogue.suggestion(text)}")


def documents(origin: Origin, encoding: str | None, left_out: Counter[str]) -> Iterator[Document]:
    """Reads one file at a time. In a folder, those that are not text are counted in `left_out`."""
    source = origin.source
    if source == catalogue.PYTHON_DOCS:
        from lmrepl.corpus.python_docs import python_docs

        yield Document(origin.name, python_docs())
    elif origin.listed:
        yield from (
            _read(path, "utf-8" if catalogue.is_bundled(origin.name) else None) for path in origin.listed
        )
    elif not isinstance(source, Path):
        yield Document(label(source), *read_text(source, encoding))
    elif not source.is_dir():
        yield _read(source, encoding)
    else:
        for path in _files_under(source):
            try:
                yield _read(path, encoding)._replace(in_folder=True)
            except NotText:
                left_out[NOT_TEXT] += 1


def _read(path: Path, encoding: str | None) -> Document:
    return Document(label(path), *read_text(path, encoding), path, _uncompressed(path).suffix.lower())


def _uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path


def _files_under(folder: Path) -> Iterator[Path]:
    """In a fixed order, without hidden files and folders, pipes and devices."""

    def refuse(error: OSError) -> None:
        raise CorpusError(f"Cannot read the folder {error.filename}: {str(error.strerror).lower()}.")

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        yield from filter(Path.is_file, paths)
