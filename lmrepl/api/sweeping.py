"""One model for each value of a training option, all measured on the same held-out text."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from lmrepl.api.corpora import CorpusLike, load_corpus, read_as
from lmrepl.api.scalars import plain, takes_numpy_scalars
from lmrepl.api.training import check_options, train
from lmrepl.corpus.corpus import Corpus
from lmrepl.errors import LimitError, OptionError, require_choice
from lmrepl.models.kinds import TRAINABLE, class_of
from lmrepl.results.experiments import Sweep, SweepRow, Value
from lmrepl.results.training import Progress
from lmrepl.tasks.sparsity import unseen_shares
from lmrepl.tokens.options import CONTEXTS

MOST_VALUES = 100
_HELD_OUT_SHARE = 0.1
_SETTLE_THE_VOCABULARY = ("min_count", "max_vocab", "vocabulary", "unit", "keep_case", "pretokenized")
# The keywords of `train` that belong to no one kind.
_FOR_EVERY_KIND = ("kind", "context", "min_count", "max_vocab")


class SweepInterrupted(KeyboardInterrupt):
    """Ctrl-C stopped a sweep. `sweep` has the rows that were finished."""

    def __init__(self, sweep: Sweep) -> None:
        super().__init__()
        self.sweep = sweep


@takes_numpy_scalars
def sweep(
    option: str,
    values: Iterable[Value],
    corpus: CorpusLike,
    *,
    kind: str | None = None,
    valid: CorpusLike | None = None,
    holdout: float | None = None,
    on_row: Callable[[Sweep], None] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    on_evaluating: Callable[[float], None] | None = None,
    **fixed: Any,
) -> Sweep:
    """Held-out perplexity for each value of a keyword of `train`, or of "words", the amount of text.

    It measures on `valid`, or else on the corpus's last `holdout` share. `fixed` are keywords of `train`
    for every run; in a sweep over kinds, for those that take them. `on_row` sees the sweep as it grows,
    and Ctrl-C raises `SweepInterrupted`. `on_evaluating` gets the share of the held-out text that is done.
    """
    option, values = option.replace("-", "_"), [plain(value) for value in values]
    runs = plan_runs(option, values, fixed | {"kind": kind})
    text, held_out = _training_and_held_out(corpus, valid, holdout)
    amounts = [_sentences_for(value, text) if option == "words" else len(text.sentences) for value in values]
    result = Sweep(option, text.name, held_out.words, unit=text.codec.options.unit)
    try:
        unseen = _unseen_by_order(text, held_out, values) if option == "order" else {}
        for value, run, sentences in zip(values, runs, amounts, strict=True):
            part = _beginning(text, sentences)
            began = time.perf_counter()
            model = train(corpus=part, vocabulary=text, on_progress=on_progress, **run)
            seconds = time.perf_counter() - began
            measured = model.evaluate(held_out, on_progress=on_evaluating)
            row = SweepRow(
                value=value,
                perplexity=measured.perplexity,
                parameters=model.info().parameters,
                seconds=seconds,
                words=part.words,
                kind=model.kind,
                perplexity_known=measured.perplexity_known,
                unknown_share=measured.unknown_share,
                unseen=unseen.get(value),
            )
            result = replace(result, rows=(*result.rows, row))
            if on_row:
                on_row(result)
    except KeyboardInterrupt:
        raise SweepInterrupted(result) from None
    return result


def _unseen_by_order(text: Corpus, held_out: Corpus, orders: list[Value]) -> dict[Value, float | None]:
    size, highest = len(text.codec.vocabulary), max(map(int, orders))
    shares = unseen_shares(text.sentences, held_out.encode_for(text.codec), size, highest)
    return dict(enumerate(shares, 1))


def check_sweepable(option: str) -> None:
    flag = option.replace("_", "-")
    if option in _SETTLE_THE_VOCABULARY:
        raise OptionError(
            f"--{flag} changes the vocabulary, so its perplexities cannot be compared; hold it fixed."
        )
    own = (name for kind in TRAINABLE for name in class_of(kind).FLAGS if name not in ("valid", "resume"))
    known = dict.fromkeys(("words", "kind", "context", *own))
    if option not in known:
        raise OptionError(f"Cannot sweep {flag}; choose from {', '.join(known).replace('_', '-')}.")


def plan_runs(option: str, values: list[Value], fixed: dict[str, Any]) -> list[dict[str, Any]]:
    """The keywords of `train` for each value, checked before any text is read."""
    check_sweepable(option)
    fixed = {name: value for name, value in fixed.items() if value is not None}
    if option in fixed:
        raise OptionError(f"--{option.replace('_', '-')} is what is swept, so it cannot be fixed too.")
    if not values:
        raise OptionError("A sweep needs values, such as 1,2,3.")
    if len(values) > MOST_VALUES:
        raise LimitError(f"A sweep takes at most {MOST_VALUES} values; give fewer.")
    defaults = {"kind": _first_kind_with({option, *fixed})}
    if option == "k":
        defaults["smoothing"] = "add-k"
    runs: list[dict[str, Any]] = [
        defaults | fixed | ({} if option == "words" else {option: value}) for value in values
    ]
    if option == "kind":
        runs = _with_options_that_fit(runs)
    for run in runs:
        require_choice("--context", run.get("context", CONTEXTS[0]), CONTEXTS)
        check_options(run["kind"], **{name: run[name] for name in run if name not in _FOR_EVERY_KIND})
    return runs


def _with_options_that_fit(runs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each kind loses the options that only others take. One that none takes stays, to be refused."""
    flags = [set(class_of(run["kind"]).FLAGS) if run["kind"] in TRAINABLE else set() for run in runs]
    taken = set().union(*flags)
    return [
        {name: value for name, value in run.items() if name in own or name not in taken}
        for run, own in zip(runs, flags, strict=True)
    ]


def _first_kind_with(options: set[str]) -> str:
    """The simplest kind that takes the most of these options."""
    return max(TRAINABLE, key=lambda kind: len(options.intersection(class_of(kind).FLAGS)))


def _training_and_held_out(
    corpus: CorpusLike, valid: CorpusLike | None, holdout: float | None
) -> tuple[Corpus, Corpus]:
    if valid is not None and holdout is not None:
        raise OptionError("Give --valid or --holdout, not both.")
    whole = corpus if isinstance(corpus, Corpus) else load_corpus(corpus)
    if valid is not None:
        return whole, read_as(whole.codec, valid)
    return whole.hold_out(_HELD_OUT_SHARE if holdout is None else holdout)


def _sentences_for(amount: Value, text: Corpus) -> int:
    """How many of the text's first sentences it takes to have so many words, or a share such as "25%"."""
    try:
        words = text.words * float(amount[:-1]) / 100 if isinstance(amount, str) and "%" in amount else amount
        fits = 0 < float(words) <= text.words
    except ValueError:
        fits = False
    if not fits:
        raise OptionError(
            f"{text.name} has {text.words:,} words to train on; give amounts from 1 to {text.words}, "
            f"or shares such as 25%, not {amount}."
        )
    so_far = np.cumsum(text.sentences.lengths - 2)  # without the two markers
    return int(np.searchsorted(so_far, float(words))) + 1


def _beginning(text: Corpus, sentences: int) -> Corpus:
    total = len(text.sentences)
    return text if sentences == total else text.hold_out(1 - sentences / total)[0]
