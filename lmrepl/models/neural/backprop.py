"""One batch forward through a whole network, and the loss's gradient back through it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lmrepl.ids import Array
from lmrepl.models.neural.batches import Batch
from lmrepl.models.neural.dropout import Dropout
from lmrepl.models.neural.layout import Backward, Weights
from lmrepl.models.neural.losses import Loss, SampledLoss, exact_loss
from lmrepl.models.neural.network import Network, as_input
from lmrepl.models.neural.presets import Recipe
from lmrepl.models.neural.products import product
from lmrepl.models.neural.recurrent import Memory, RecurrentNetwork, flat
from lmrepl.models.neural.rows import Rows, summed
from lmrepl.models.neural.window import window_layer


@dataclass(frozen=True)
class Gradients:
    dense: Weights
    tables: dict[str, Rows]  # E, U and b2


class Backprop:
    """It keeps a recurrent network's memory between batches; gradients stop at a batch's edge."""

    def __init__(self, network: Network, recipe: Recipe, counts: Array, rng: np.random.Generator) -> None:
        self._network = network
        self._memory: Memory = ()
        self._loss: Callable[[Array, Array, Array, Array], Loss] = (
            SampledLoss(counts, recipe.rivals, rng) if recipe.rivals else exact_loss
        )
        self._dropout = Dropout(recipe.dropout, rng)
        self._recurrent_dropout = Dropout(recipe.recurrent_dropout, rng)

    def __call__(self, batch: Batch) -> tuple[Loss, Gradients]:
        layout, weights = self._network.layout, self._network.weights
        inputs = as_input(batch.inputs)
        locked = layout.window is None  # a lane loses the same values at every step of a batch
        e, input_backward = self._dropout(weights["E"][inputs], locked=locked)
        h, layer_backward = self._hidden_layer(e, batch)
        dropped, hidden_backward = self._dropout(h, locked=locked)
        output = flat(dropped) @ weights["P"].T if layout.projected else flat(dropped)
        loss = self._loss(output, weights[layout.output_table], weights["b2"], batch.targets)

        dense: Weights = {}
        dh = loss.dh
        if layout.projected:
            dense["P"] = product(dh.T, flat(dropped))
            dh = dh @ weights["P"]
        de = layer_backward(hidden_backward(dh.reshape(h.shape)), dense)
        de = flat(input_backward(de))

        tables = {"b2": summed(loss.words, loss.db2[:, None])}
        if layout.tied:  # E was used twice, so it gets both gradients
            tables["E"] = summed(np.concatenate([inputs.ravel(), loss.words]), np.concatenate([de, loss.dU]))
        else:
            tables |= {"E": summed(inputs.ravel(), de), "U": summed(loss.words, loss.dU)}
        return loss, Gradients(dense, tables)

    def _hidden_layer(self, e: Array, batch: Batch) -> tuple[Array, Backward]:
        network = self._network
        if not isinstance(network, RecurrentNetwork):
            return window_layer(network.weights, e)
        assert batch.fresh is not None
        W_h, recurrent_backward = self._recurrent_dropout(network.weights["W_h"])
        memory = self._memory or network.blank_memory(e.shape[1])
        h, self._memory, layer_backward = network.layer(
            network.weights | {"W_h": W_h}, e, batch.fresh, memory
        )

        def backward(dh: Array, gradients: Weights) -> Array:
            de = layer_backward(dh, gradients)
            gradients["W_h"] = recurrent_backward(gradients["W_h"])
            return de

        return h, backward
