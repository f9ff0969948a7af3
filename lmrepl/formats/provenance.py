"""What a model was trained on. Its file has each text's hash; the owner's data folder has the name and place.

Files get shared, and a name such as "WhatsApp Chat with Ann Lee" is private.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from lmrepl.corpus.address import Address
from lmrepl.errors import LmreplError, ModelFileError
from lmrepl.formats.places import FOLDER_MARK
from lmrepl.home import data_folder, private_folder
from lmrepl.reading.options import ReadOptions

UNNAMED = "an unnamed text"
_NOTES = "sources"  # in the data folder: a JSON file for each hash


@dataclass(frozen=True)
class Provenance:
    """The text that a model was trained on, without the text."""

    corpus: str
    hash: str
    words: int
    min_count: int = 1
    max_vocab: int | None = None
    address: Address | None = field(default=None, compare=False)

    @property
    def is_public(self) -> bool:
        from lmrepl.corpus import catalogue

        return self.corpus in catalogue.names()

    def after(self, name: str) -> str:
        """A model's name with this text's, as in ngram3-alice."""
        return "-".join([name, *self.corpus.split()])

    def seen_as(self, name: str, address: Address | None) -> "Provenance":
        """The same text, just read under that name. If its file has moved, the new place is remembered."""
        seen = replace(self, corpus=name if self.corpus == UNNAMED else self.corpus)
        if address is None:
            return seen
        seen = replace(seen, address=address)
        if self.address and self.address.is_gone:
            remember([seen])
        return seen


def pack(trained_on: Iterable[Provenance], named: bool) -> list[dict[str, Any]]:
    """For a file. Unless `named`, only the catalogue's corpora, which are public, keep their names."""
    return [
        {
            "corpus": each.corpus if named or each.is_public else None,
            "hash": each.hash,
            "words": each.words,
            "min_count": each.min_count,
            "max_vocab": each.max_vocab,
        }
        for each in trained_on
    ]


def unpack(stored: Iterable[dict[str, Any]]) -> tuple[Provenance, ...]:
    """The inverse of `pack`, completed by what this machine remembers."""
    return tuple(map(_unpacked, stored))


def _unpacked(stored: dict[str, Any]) -> Provenance:
    max_vocab = None if stored["max_vocab"] is None else int(stored["max_vocab"])
    name, hash = str(stored["corpus"] or UNNAMED), str(stored["hash"])
    known = Provenance(name, hash, int(stored["words"]), int(stored["min_count"]), max_vocab)
    with suppress(OSError, ValueError, LookupError, TypeError, LmreplError):  # no note, or a spoilt one
        note = json.loads((data_folder() / _NOTES / _note_name(hash)).read_bytes())
        known = replace(known, corpus=str(stored["corpus"] or note["corpus"]))
        if place := note["address"]:
            read, holdouts = ReadOptions(**place["read"]), tuple(map(float, place["holdouts"]))
            known = replace(known, address=Address(tuple(map(str, place["sources"])), read, holdouts))
    return known


def remember(trained_on: Iterable[Provenance]) -> None:
    """Notes each text's name and place in the data folder, where that can be written."""
    for each in trained_on:
        with suppress(OSError, ValueError):
            path = private_folder(_NOTES) / _note_name(each.hash)
            is_news = (
                not _still_holds(path) if each.address else not (path.exists() or each.corpus == UNNAMED)
            )
            if is_news:
                note = {"corpus": each.corpus, "address": each.address and asdict(each.address)}
                path.write_text(json.dumps(note), "ascii")


def _still_holds(note: Path) -> bool:
    """Whether the files that it names are unchanged since. Then a copy of them must not take their place."""
    try:
        sources, noted = json.loads(note.read_bytes())["address"]["sources"], note.stat().st_mtime
        return all(Path(source).stat().st_mtime <= noted for source in sources)
    except (OSError, ValueError, LookupError, TypeError):
        return False


def _note_name(hash: str) -> str:
    """Raises ValueError unless the hash is hexadecimal: one from a stranger's file must not name a path."""
    return f"{bytes.fromhex(hash).hex()}.json"


def write_folder(trained_on: Iterable[Provenance], folder: Path) -> None:
    """Marks a finished folder as ours. It lists the files, so that replacing it deletes nobody else's."""
    files = sorted({FOLDER_MARK, *(path.name for path in folder.iterdir())})
    mark = {"files": files, "trained_on": pack(trained_on, named=False)}
    (folder / FOLDER_MARK).write_text(json.dumps(mark, indent=1, sort_keys=True) + "\n", "ascii")


def read_folder(folder: Path) -> tuple[Provenance, ...]:
    """Nothing for a folder that lmrepl did not write."""
    try:
        return unpack(json.loads((folder / FOLDER_MARK).read_bytes())["trained_on"])
    except FileNotFoundError:
        return ()
    except (ValueError, LookupError, TypeError, ArithmeticError, RecursionError):
        raise ModelFileError(f"its {FOLDER_MARK} is damaged; restore that file, or delete it") from None
