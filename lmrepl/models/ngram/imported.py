"""A model whose numbers another toolkit estimated, so that nothing about them can be taken for granted."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.ids import END, NO_START, Array, Sentences
from lmrepl.models.base import Spec
from lmrepl.models.ngram.model import NgramModel
from lmrepl.models.ngram.tables import Tables
from lmrepl.results.training import Description

_SUM_TOLERANCE = 0.01  # toolkits round their logarithms to as few as four places
_PROBABILITIES_SUMMED = 500_000  # at each order: every context of a small model, a spread of a large one's


class ImportedModel(NgramModel):
    def __init__(self, tables: Tables, has_end: bool = True) -> None:
        super().__init__(tables, None)
        self.has_end = has_end  # without </s>, the end of a sentence is never predicted and costs nothing

    def log_probs(self, sentences: Sentences) -> Array:
        scores = super().log_probs(sentences)
        if not self.has_end:
            scores[sentences.ids == END] = 0
        return scores

    def table_sizes(self) -> list[int]:
        if not self.has_end:
            raise OptionError("This model has no </s>, which KenLM needs in an ARPA file; use .safetensors.")
        return super().table_sizes()

    def pack(self) -> tuple[Spec, dict[str, Array]]:
        spec, arrays = super().pack()
        return spec if self.has_end else spec | {"has_end": False}, arrays

    def describe(self) -> Description:
        notes = [] if self.has_end else ["It has no </s>, so a sentence is scored without its end."]
        if abs(self._worst_sum - 1) > _SUM_TOLERANCE:
            notes.append(
                f"It does not sum to 1: in one context its probabilities add up to {self._worst_sum:.3g}. "
                "Its perplexities cannot be compared with another model's."
            )
        return replace(super().describe(), notes=tuple(notes))

    @cached_property
    def _worst_sum(self) -> float:
        """Of the next-word tables that are checked, the sum that is furthest from 1."""
        sums = [self.predict(self.start(1, NO_START)).sum(axis=1)]
        for length, keys in enumerate(self.trie.keys[:-1], 1):
            checked = min(len(keys), 1 + _PROBABILITIES_SUMMED // self.size)
            contexts = self.trie.spell_out(length, np.linspace(0, len(keys) - 1, checked, dtype=np.int64))
            contexts = contexts[(contexts != END).all(axis=1)]  # (n, length); nothing follows </s>
            state = self.start(len(contexts), NO_START)
            for ids in contexts.T:
                state = self.advance(state, ids)
            with np.errstate(over="ignore", invalid="ignore"):  # back-off weights may be absurd
                sums.append(self.predict(state).sum(axis=1))
        found = np.nan_to_num(np.concatenate(sums), nan=np.inf, posinf=np.inf)
        return float(found[np.abs(found - 1).argmax()])
