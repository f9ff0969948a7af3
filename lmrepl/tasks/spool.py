"""Holds scored lines on disk, for choices that depend on the whole of a stream."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import numpy as np

from lmrepl.errors import LimitError
from lmrepl.ids import Array

# (lines,) figures, such as perplexities, with NaN for a line that is out of the running; and the lines.
ScoredLines = tuple[Array, Sequence[Any]]


class Spool:
    """Gives its batches back in order, and its figures by rank. Memory holds one batch at a time."""

    def __init__(self, batches: Iterable[ScoredLines], lines: IO[bytes], figures: IO[bytes]) -> None:
        self._lines, self._figures = lines, figures
        self._batches = 0
        self.count = 0  # lines in the running
        for batch, texts in batches:
            running = batch[~np.isnan(batch)]
            _write(lines, pickle.dumps((batch, texts)))
            _write(figures, running.tobytes())
            self._batches += 1
            self.count += len(running)

    def __iter__(self) -> Iterator[ScoredLines]:
        self._lines.seek(0)
        for _ in range(self._batches):
            yield pickle.load(self._lines)

    def lowest(self, ranks: Sequence[int]) -> list[float]:
        """The figure at each rank, where 1 is the lowest and `count` the highest."""
        places = [rank - 1 for rank in ranks]
        mapped = np.memmap(self._figures, np.float64, "r+", shape=self.count)
        mapped.partition(places)
        return [float(mapped[place]) for place in places]


@contextmanager
def spooled(batches: Iterable[ScoredLines]) -> Iterator[Spool]:
    # Unbuffered, so that a full disk shows at a write and not again at closing.
    with tempfile.TemporaryFile(buffering=0) as lines, tempfile.TemporaryFile(buffering=0) as figures:
        yield Spool(batches, lines, figures)


def _write(file: IO[bytes], data: bytes) -> None:
    try:
        while data:
            data = data[file.write(data) :]
    except OSError as error:
        raise LimitError(
            f"Cannot hold the input in {tempfile.gettempdir()}: {str(error.strerror).lower()}; "
            "set TMPDIR to a folder with room for it."
        ) from None
