"""A network as a kind that `train` offers. Only training loads the code that trains."""

from dataclasses import fields

from lmrepl.ids import Sentences
from lmrepl.models.base import Extras, Model
from lmrepl.models.neural.network import Network
from lmrepl.models.neural.options import NetworkOptions

_OWN_SIZES = ("window", "layers", "heads")  # options that only some kinds have


class TrainableNetwork(Network):
    OPTIONS = NetworkOptions
    FLAGS = (
        *(each.name for each in fields(NetworkOptions) if each.name not in _OWN_SIZES),
        "valid",
        "resume",
    )

    @classmethod
    def train(cls, text: Sentences, size: int, options: NetworkOptions, extras: Extras) -> Model:
        from lmrepl.models.neural.training.train import train_network

        return train_network(cls, text, size, options, extras)
