"""Holds scored lines on disk, for choices that depend on the whole of a stream."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO

import numpy as np

from lmrepl.errors import LimitError
from lmrepl.ids import Array

# (lines,) perplexities, NaN for a line that is out of the running, and the lines themselves.
ScoredLines = tuple[Array, Sequence[str]]


class Spool:
    """Gives its batches back in order, and its perplexities by rank. Memory holds one batch at a time."""

    def __init__(self, batches: Iterable[ScoredLines], lines: IO[bytes], perplexities: IO[bytes]) -> None:
        self._lines, self._perplexities = lines, perplexities
        self._batches = 0
        self.count = 0  # lines in the running
        for figures, texts in batches:
            running = figures[~np.isnan(figures)]
            _write(lines, pickle.dumps((figures, texts)))
            _write(perplexities, running.tobytes())
            self._batches += 1
            self.count += len(running)

    def __iter__(self) -> Iterator[ScoredLines]:
        self._lines.seek(0)
        for _ in range(self._batches):
            yield pickle.load(self._lines)

    def lowest(self, ranks: Sequence[int]) -> list[float]:
        """The perplexity at each rank, where 1 is the lowest and `count` the highest."""
        places = [rank - 1 for rank in ranks]
        mapped = np.memmap(self._perplexities, np.float64, "r+", shape=self.count)
        mapped.partition(places)
        return [float(mapped[place]) for place in places]


@contextmanager
def spooled(batches: Iterable[ScoredLines]) -> Iterator[Spool]:
    # Unbuffered, so that a full disk shows at a write and not again at closing.
    with tempfile.TemporaryFile(buffering=0) as lines, tempfile.TemporaryFile(buffering=0) as perplexities:
        yield Spool(batches, lines, perplexities)


def _write(file: IO[bytes], data: bytes) -> None:
    try:
        while data:
            data = data[file.write(data) :]
    except OSError as error:
        raise LimitError(
            f"Cannot hold the input in {tempfile.gettempdir()}: {str(error.strerror).lower()}; "
            "set TMPDIR to a folder with room for it."
        ) from None
