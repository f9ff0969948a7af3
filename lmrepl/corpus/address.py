"""Where a corpus came from, so that it can be read again on another day."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lmrepl.reading.files import STDIN, Source
from lmrepl.reading.options import ReadOptions


@dataclass(frozen=True)
class Address:
    sources: tuple[str, ...]  # absolute paths, or names in the catalogue
    read: ReadOptions
    holdouts: tuple[float, ...] = ()  # the shares that were cut from its end, in turn

    @classmethod
    def of(cls, sources: Sequence[Source], read: ReadOptions) -> Address | None:
        """None if any source is a stream, which can be read only once."""
        lasting = []
        for source in sources:
            path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path raises on an unknown user)
            if source == STDIN or path.is_fifo() or path.match("/dev/stdin"):
                return None
            lasting.append(str(path.absolute()) if path.exists() else os.fspath(source))
        return cls(tuple(lasting), read)

    @property
    def is_gone(self) -> bool:
        return any(path.is_absolute() and not os.path.exists(path) for path in map(Path, self.sources))  # noqa: PTH110

    def without_last(self, share: float) -> Address:
        return replace(self, holdouts=(*self.holdouts, share))
