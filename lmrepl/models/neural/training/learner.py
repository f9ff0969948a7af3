"""What the training loop needs of whatever learns: a new network, or a pretrained model's adapters."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

from lmrepl.ids import Array, Sentences
from lmrepl.models.base import Model
from lmrepl.models.neural.gradients import Weights
from lmrepl.results.training import Epoch


class Learner(ABC):
    POOR: ClassVar[str]  # what a loss above `poor_loss` means, as a sentence without its stop
    size: int  # V
    weights: Weights  # those that learn, which are changed in place
    settings: dict[str, object]  # how it is trained, which the model keeps
    learning_rate: float  # at its peak
    poor_loss: float  # in nats

    @abstractmethod
    def batches(self) -> Iterator[Any]:
        """One epoch, shuffled anew."""

    @abstractmethod
    def learn(self, batch: Any, rate: float) -> tuple[float, int]:
        """Forward, loss, backward, update. Gives the mean loss in nats, and the number of predictions."""

    @abstractmethod
    def log_probs(self, sentences: Sentences) -> Array:
        """As `Model.log_probs`, with the weights as they are now."""

    @abstractmethod
    def model(self, weights: Weights, history: tuple[Epoch, ...]) -> Model:
        """The finished model, given the best that `weights` have been."""
