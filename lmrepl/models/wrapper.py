"""What models share that only change how another model reads a text."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable

from lmrepl.ids import Array, Sentences
from lmrepl.models.base import Model, State
from lmrepl.results.training import Description


class Wrapper(Model):
    """The inner model makes one prediction for each of the wrapper's, in the same order."""

    inner: Model

    @abstractmethod
    def around(self, inner: Model) -> Wrapper:
        """The same wrapper on another model that has the inner one's ids."""

    @abstractmethod
    def scores_by(self, score: Callable[[Sentences], Array], sentences: Sentences) -> Array:
        """`log_probs`, where `score` stands for the inner model's."""

    @abstractmethod
    def by_row(self, ask: Callable[[State], Array], state: State) -> Array:
        """(n, ...) what `ask` gives for the inner model's state of each row."""

    def log_probs(self, sentences: Sentences) -> Array:
        return self.scores_by(self.inner.log_probs, sentences)

    def describe(self) -> Description:
        return self.inner.describe()
