"""A small neural network. It adds up smooth evidence better than trees, and trains faster."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from labelkin_ranker.arrays import Array, Arrays, kernel
from labelkin_ranker.learners import Examples
from labelkin_ranker.limits import require_counts

_BATCH = 512
_LEAST_STEPS = 800
_BLOCK = 512
_CLIP = 4.0


@dataclass(frozen=True, kw_only=True)
class Network:
    """`hidden` gives the size of each layer of rectified units. It is trained by AdamW."""

    hidden: tuple[int, ...] = (64, 32)
    epochs: int = 4
    learning_rate: float = 0.004
    weight_decay: float = 0.05

    def __post_init__(self) -> None:
        require_counts(self, "epochs")

    def fit(self, examples: Examples, seed: int) -> Arrays:
        from threadpoolctl import threadpool_limits

        chance = np.random.default_rng(seed)
        scaling = _scaling(examples.values[:, :: 1 + len(examples.is_true) // 30_000])
        inputs = np.empty(examples.values.shape[::-1], np.float32)
        for first in range(0, len(inputs), 4096):
            inputs[first : first + 4096] = _scaled(
                examples.values[:, first : first + 4096], scaling
            ).T
        sizes = (len(examples.values), *self.hidden, 1)
        # The last row of each layer holds its biases.
        layers = [
            chance.standard_normal((size + 1, following), np.float32)
            / np.float32(np.sqrt(size + 1))
            for size, following in pairwise(sizes)
        ]
        layers[-1] *= 0.1
        if not examples.priors.any():
            true = examples.is_true.sum()
            layers[-1][-1] = np.log((true + 1) / (examples.weights.sum() - true + 1))

        batch_count = 1 + len(inputs) // _BATCH
        epochs = max(self.epochs, min(_LEAST_STEPS // batch_count, 10 * self.epochs))
        update = _adam(layers, self.weight_decay)
        # Every true candidate is there, and a false one stands for several: as an offset in the
        # log odds, that is exact, and less noisy than a weight.
        offsets = examples.priors + np.log(examples.weights.max())
        truth = examples.is_true.astype(np.float32)
        with threadpool_limits(1):
            for epoch in range(epochs):
                batches = np.array_split(chance.permutation(len(inputs)), batch_count)
                for step, rows in enumerate(batches, epoch * batch_count):
                    rate = self.learning_rate * min(1, 2 * (1 - step / (epochs * batch_count)))
                    update(_gradients(layers, inputs[rows], offsets[rows], truth[rows]), rate)
        return {"scaling": scaling} | {f"layer_{depth}": each for depth, each in enumerate(layers)}

    def log_odds(self, learned: Arrays, values: Array, starts: Array) -> Array:
        odds = np.empty(values.shape[1], np.float32)
        for first in range(0, len(odds), _BLOCK):
            inputs = _scaled(values[:, first : first + _BLOCK], learned["scaling"])
            odds[first : first + _BLOCK] = _activations(self._layers(learned), inputs)[-1][0]
        return odds

    def contributions(self, learned: Arrays, values: Array, starts: Array) -> Array:
        """Integrated gradients, on the way from the average candidate, in a few steps."""
        layers, inputs = self._layers(learned), _scaled(values, learned["scaling"])
        slopes = np.zeros_like(inputs)
        for part in np.array([1, 3, 5, 7], np.float32) / 8:
            *hidden, slope = _activations(layers, inputs * part)
            slope.fill(1)
            for layer, below in zip(layers[::-1], [*hidden[::-1], None], strict=True):
                slope = _applied(
                    np.vstack((layer[:-1].T, np.zeros(len(layer) - 1, np.float32))), slope, False
                )
                slope *= 1 if below is None else below > 0
            slopes += slope / 4
        contributions: Array = slopes * inputs
        return contributions

    def _layers(self, learned: Arrays) -> list[Array]:
        return [learned[f"layer_{depth}"] for depth in range(len(self.hidden) + 1)]


def _scaling(sample: Array) -> Array:
    """For each feature: its typical size, and its mean and spread once it is compressed."""
    sizes = np.array([np.median(np.abs(row[row != 0])) if row.any() else 1 for row in sample])
    compressed = np.arcsinh(sample / sizes[:, None])
    spreads = compressed.std(axis=1)
    # A feature that never varied in training taught nothing, and must move nothing.
    factors = (spreads > 1e-6) / np.maximum(spreads, 0.2)
    return np.array([1 / sizes, compressed.mean(axis=1), factors], np.float32)[:, :, None]


def _scaled(values: Array, scaling: Array) -> Array:
    scaled: Array = np.arcsinh(values * scaling[0])
    scaled -= scaling[1]
    scaled *= scaling[2]
    return np.ascontiguousarray(np.clip(scaled, -_CLIP, _CLIP, out=scaled))


def _activations(layers: Sequence[Array], inputs: Array) -> list[Array]:
    outputs = [inputs]
    for depth, layer in enumerate(layers, 1):
        outputs.append(_applied(layer, outputs[-1], depth < len(layers)))
    return outputs[1:]


@kernel
def _applied(layer: Array, inputs: Array, rectify: bool) -> Array:
    """`layer[:-1].T @ inputs` plus the biases. BLAS's threads would spin between requests."""
    outputs = np.empty((layer.shape[1], inputs.shape[1]), np.float32)
    for unit in range(layer.shape[1]):
        output = outputs[unit]
        output.fill(layer[-1, unit])
        for source in range(len(inputs)):
            weight, values = layer[source, unit], inputs[source]
            for each in range(len(output)):
                output[each] += weight * values[each]
        if rectify:
            for each in range(len(output)):
                output[each] = max(output[each], np.float32(0))
    return outputs


def _gradients(layers: Sequence[Array], inputs: Array, offsets: Array, truth: Array) -> list[Array]:
    """Of the mean logistic loss, for each layer."""
    below = [inputs]
    for layer in layers[:-1]:
        below.append(np.maximum(below[-1] @ layer[:-1] + layer[-1], 0))
    odds = (below[-1] @ layers[-1][:-1] + layers[-1][-1])[:, 0] + offsets
    errors = ((0.5 + 0.5 * np.tanh(odds / 2) - truth) / len(truth))[:, None]
    gradients = []
    for layer, outputs in zip(layers[::-1], below[::-1], strict=True):
        gradients.append(np.vstack((outputs.T @ errors, errors.sum(axis=0))))
        if outputs is not inputs:
            errors = (errors @ layer[:-1].T) * (outputs > 0)
    return gradients[::-1]


def _adam(layers: Sequence[Array], decay: float) -> Callable[[Sequence[Array], float], None]:
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    steps = 0

    def update(gradients: Sequence[Array], rate: float) -> None:
        nonlocal steps
        steps += 1
        size = rate * (1 - 0.99**steps) ** 0.5 / (1 - 0.9**steps)
        for layer, gradient, mean, square in zip(layers, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient + 1e-20 - square)
            layer[:-1] *= 1 - rate * decay
            layer -= size * mean / (np.sqrt(square) + 1e-7)

    return update
