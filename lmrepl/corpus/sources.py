"""From what a person names (files, folders, corpora, standard input) to documents."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

from lmrepl.corpus import catalogue
from lmrepl.corpus.python_docs import python_docs
from lmrepl.corpus.recognising import read_file
from lmrepl.corpus.summary import Summary
from lmrepl.errors import CorpusError, OptionError
from lmrepl.reading import archives
from lmrepl.reading.budget import Budget
from lmrepl.reading.document import NOT_TEXT, Document, File, NotText, Unreadable, is_same_name
from lmrepl.reading.files import STDIN, Source, label, read_bytes, uncompressed_name, with_plain_lines
from lmrepl.reading.formats import registry
from lmrepl.reading.neighbours import Neighbours
from lmrepl.reading.options import ReadOptions

Found: TypeAlias = tuple[Path | str, Document]  # after its file, or its name in messages if it has no file

_SPEAKERS_IN_A_REFUSAL = 40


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
        name = absolute.resolve().name if absolute.is_dir() else uncompressed_name(absolute).stem
        return Origin(name.encode(errors="replace").decode() or "corpus", [Path(path)])
    if text == catalogue.PYTHON_DOCS:
        return Origin(text, text=python_docs())
    if text in catalogue.names():
        files, pretokenized = catalogue.locate(text)
        return Origin(text, files, pretokenized=pretokenized, in_catalogue=True)
    if os.sep in text or Path(text).suffix:
        raise CorpusError(f"There is no file or folder {text!r}.")
    raise CorpusError(f"There is no file, folder or corpus named {text!r}; {catalogue.suggestion(text)}")


def documents(origins: list[Origin], read: ReadOptions, summary: Summary) -> Iterator[Found]:
    """Reads one file at a time, and tells `summary` of each. Only the chosen speaker's passages are kept."""
    unused = {flag for flag, value in _file_flags(read).items() if value}
    has_text = False
    for where, file in _files(origins, read, summary):
        for document in _read(file, summary):
            has_text = has_text or bool(document.text or document.passages)
            unused -= _heeded(file.options, document)
            summary.left_out.update(document.left_out)
            summary.speakers.update(filter(None, (passage.speaker for passage in document.passages)))
            summary.record_fields += [document.record_field] if document.record_field else []
            yield where, document if read.speaker is None else document.spoken_by(read.speaker)
    if unused and not summary.left_out[NOT_TEXT]:
        raise OptionError(f"{min(unused)} does not apply to {origins[0].name}; leave it out.")
    if summary.refusals:
        if not has_text:
            raise CorpusError(summary.refusals[0])
        others = f" and {len(summary.refusals) - 1:,} more" if summary.refusals[1:] else ""
        logging.getLogger("lmrepl").warning("Skipped one file%s: %s", others, summary.refusals[0])
    if read.speaker is not None and not any(is_same_name(read.speaker, name) for name in summary.speakers):
        if not summary.speakers:
            cause = "leave out --keep-lines" if read.keep_lines else "this has none"
            raise OptionError(f"--speaker needs a chat or subtitles that name their speakers; {cause}.")
        names = summary.speaker_names(_SPEAKERS_IN_A_REFUSAL)
        raise OptionError(f"Nobody named {read.speaker!r} speaks here; --speaker can be {names}.")


def _file_flags(read: ReadOptions) -> dict[str, object]:
    return {
        "--as": read.file_format,
        "--encoding": read.encoding,
        "--field": read.field,
        "--no-header": read.no_header,
    }


def _heeded(read: ReadOptions, document: Document) -> set[str]:
    """The flags that had a say in how this document was read."""
    applies = {"--as": True, "--encoding": document.encoding}
    return {
        flag
        for flag, value in _file_flags(read).items()
        if value and applies.get(flag, document.record_field)
    }


def _files(origins: list[Origin], read: ReadOptions, summary: Summary) -> Iterator[tuple[Path | str, File]]:
    budget = Budget()
    neighbours = Neighbours(lambda path: read_bytes(path) if Path(path).is_file() else None)

    def opened(path: Source, read: ReadOptions, in_folder: bool = False) -> tuple[Path | str, File]:
        ending = uncompressed_name(Path(path)).suffix.lower()
        file = File(label(path), ending, read_bytes(path), read, budget, in_folder)
        if path != STDIN:
            file.path, file.neighbours = Path(path).as_posix(), neighbours
        return path if isinstance(path, Path) else file.label, file

    for origin in origins:
        if origin.text is not None:
            file = File(origin.name, "", b"", read)
            file.text, file.encoding = with_plain_lines(origin.text), "utf-8"  # there is nothing to decode
            yield origin.name, file
        for source in origin.sources:
            if origin.in_catalogue:  # --encoding and --as are for the person's own files
                encoding = "utf-8" if catalogue.is_bundled(origin.name) else None
                yield opened(source, replace(read, encoding=encoding, file_format=None))
            elif isinstance(source, Path) and source.is_dir():
                names = [path.relative_to(source).as_posix() for path in _files_under(source)]
                for name in archives.worth_reading(names, summary.left_out):
                    yield opened(source / name, read, in_folder=True)
            else:
                yield opened(source, read)


def _read(file: File, summary: Summary) -> Iterator[Document]:
    """A file's document, or those of an archive. Among other files, one that is not text is only counted."""
    try:
        if archives.is_archive(file):
            for member in archives.members(file, summary.left_out):
                member.in_folder = True
                yield from _read(member, summary)
            return
        format, document = read_file(file)
    except NotText as refusal:
        if not file.in_folder:
            raise
        if isinstance(refusal, Unreadable):
            summary.refusals.append(str(refusal))
        summary.left_out["unreadable file" if isinstance(refusal, Unreadable) else NOT_TEXT] += 1
        return
    if format not in (registry.TEXT, registry.RECORDS):  # records are announced by their field
        summary.formats[format.title] += 1
    yield document


def _files_under(folder: Path) -> Iterator[Path]:
    """In a fixed order, without hidden files and folders, pipes and devices."""

    def refuse(error: OSError) -> None:
        raise CorpusError(f"Cannot read the folder {error.filename}: {str(error.strerror).lower()}.")

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        yield from filter(Path.is_file, paths)
