"""From what a person names (files, folders, corpora, standard input) to documents."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

from lmrepl.corpus import catalogue
from lmrepl.corpus.python_docs import python_docs
from lmrepl.errors import CorpusError, OptionError
from lmrepl.reading.document import Document, File, NotText
from lmrepl.reading.files import STDIN, Source, label, read_bytes, with_plain_lines
from lmrepl.reading.formats import registry
from lmrepl.reading.options import ReadOptions

Found: TypeAlias = tuple[Path | str, Document]  # after its file, or its name in messages if it has no file

NOT_TEXT = "non-text file"

_COMPRESSED = (".gz", ".bz2", ".xz")


class Origin(NamedTuple):
    """A source that has been found, but not yet read."""

    name: str
    sources: Sequence[Source] = ()  # files, a folder, or standard input
    text: str | None = None  # in place of those
    pretokenized: bool = False
    in_catalogue: bool = False


def find_all(sources: Sequence[Source]) -> list[Origin]:
    if not sources:
        raise OptionError("Name a corpus: a file, a folder, or one that `lmrepl corpora` lists.")
    return [_find(source) for source in sources]


def _find(source: Source) -> Origin:
    """An existing file or folder, else a name in the catalogue."""
    if source == STDIN:
        return Origin("stdin", [STDIN])
    text = os.fspath(source)
    path = os.path.expanduser(text)  # noqa: PTH111 (Path raises on an unknown user, and takes "" for ".")
    if os.path.exists(path):  # noqa: PTH110
        absolute = Path(path).absolute()
        name = absolute.resolve().name if absolute.is_dir() else _uncompressed(absolute).stem
        return Origin(name.encode(errors="replace").decode() or "corpus", [Path(path)])
    if text == catalogue.PYTHON_DOCS:
        return Origin(text, text=python_docs())
    if text in catalogue.names():
        files, pretokenized = catalogue.locate(text)
        return Origin(text, files, pretokenized=pretokenized, in_catalogue=True)
    if os.sep in text or Path(text).suffix:
        raise CorpusError(f"There is no file or folder {text!r}.")
    raise CorpusError(f"There is no file, folder or corpus named {text!r}; {catalogue.suggestion(text)}")


def documents(origins: list[Origin], read: ReadOptions, left_out: Counter[str]) -> Iterator[Found]:
    """Reads one file at a time. In a folder, those that are not text are counted in `left_out`."""
    for origin in origins:
        if origin.text is not None:
            file = File(origin.name, "", b"", read)
            file.text, file.encoding = with_plain_lines(origin.text), "utf-8"  # there is nothing to decode
            yield origin.name, registry.recognise(file).read(file)
        for source in origin.sources:
            if origin.in_catalogue:  # --encoding is for the person's own files
                encoding = "utf-8" if catalogue.is_bundled(origin.name) else None
                yield _read(source, replace(read, encoding=encoding))
            elif isinstance(source, Path) and source.is_dir():
                for path in _files_under(source):
                    try:
                        yield _read(path, read, in_folder=True)
                    except NotText:
                        left_out[NOT_TEXT] += 1
            else:
                yield _read(source, read)


def _read(path: Source, read: ReadOptions, in_folder: bool = False) -> Found:
    file = File(label(path), _uncompressed(Path(path)).suffix.lower(), read_bytes(path), read, in_folder)
    return path if isinstance(path, Path) else file.label, registry.recognise(file).read(file)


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
