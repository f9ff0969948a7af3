"""Batches of Python's own lines, and minimal pairs."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.results.scores import PairAccuracy
from lmrepl.tasks.predictor import Predictor
from lmrepl.tasks.score import ScoreOptions, Scorer

_TIE = 1e-4
_BATCH_CHARACTERS = 1 << 19


def batches(lines: Iterable[str]) -> Iterator[list[str]]:
    """Lines without their ends, in lists that start short, so that the first answer comes soon."""
    require_lines(lines)
    batch: list[str] = []
    size, limit = 0, 1 << 10
    for line in lines:
        if not isinstance(line, str):
            line = _missing_line(line)
        batch.append(line.rstrip("\r\n"))
        size += len(line) + 1
        if size >= limit:
            yield batch
            batch, size, limit = [], 0, min(limit * 4, _BATCH_CHARACTERS)
    if batch:
        yield batch


def require_lines(lines: object) -> None:
    """A string would give its letters, and a dictionary or a data frame the names of its columns."""
    if isinstance(lines, str):
        raise OptionError("Expected lines, not one string; put it in a list, or split it.")
    if isinstance(lines, Mapping) or hasattr(lines, "columns"):
        raise OptionError('Expected lines, not a table; give one column, or its .to_dict("records").')


def _missing_line(line: object) -> str:
    """None and NaN are a data frame's empty cells."""
    if line is None or (isinstance(line, float) and math.isnan(line)):
        return ""
    advice = (
        "score_records and filter take records" if isinstance(line, Mapping) else '" ".join(words) is one'
    )
    raise OptionError(f"Each line must be a string, not a {type(line).__name__}; {advice}.")


def judge_pairs(predictor: Predictor, pairs: Sequence[tuple[str, str]], unknown: str) -> PairAccuracy:
    """How often the good sentence of a pair is likelier than the bad one."""
    if not pairs:
        raise OptionError("There are no pairs to judge.")
    scorer = Scorer(predictor, ScoreOptions(unknown=unknown))
    scores = [scorer.score(batch) for batch in batches(chain.from_iterable(pairs))]
    scorer.finish()
    good, bad = np.concatenate([batch.log10 for batch in scores]).reshape(-1, 2).T
    unknown_words = np.concatenate([batch.unknown for batch in scores]).reshape(-1, 2)
    with_unknown = float(unknown_words.any(axis=1).mean())
    tied = np.isclose(good, bad, rtol=0, atol=_TIE)
    accuracy = np.where(tied, 0.5, good > bad).mean()
    return PairAccuracy(len(pairs), float(accuracy), int(tied.sum()), with_unknown)
