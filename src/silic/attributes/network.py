"""A linear model plus one hidden layer, which scores one day at a time."""

from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, FiniteFloat, model_validator

from silic.arrays import Singles
from silic.attributes.features import Features
from silic.compiled import entry_point, on_all_cores

# A value far outside the training data counts as no more than this many standard deviations.
_CLIP = 4.0


class Scaling(BaseModel):
    """How features become a network's inputs."""

    features: list[str]
    centres: list[FiniteFloat]
    spreads: list[Annotated[FiniteFloat, Field(gt=0)]]
    flagged: list[str]  # features whose absence is an input of its own

    def apply(self, features: Features, rows: Any) -> Singles:
        """The inputs of the chosen rows, of shape (inputs, rows). Missing values become zero."""
        raw = np.stack([features[name][rows] for name in (*self.features, *self.flagged)])
        _standardise(raw, np.array(self.centres, np.float32), np.array(self.spreads, np.float32))
        return raw


class Network(BaseModel):
    scaling: Scaling
    hidden_weights: list[list[FiniteFloat]]  # (units, inputs)
    hidden_biases: list[FiniteFloat]
    output_weights: list[list[FiniteFloat]]  # (classes, inputs and then units)
    output_biases: list[FiniteFloat]

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        # The compiled code does not check its indices.
        scaling = self.scaling
        n_features, n_units = len(scaling.features), len(self.hidden_biases)
        n_inputs = n_features + len(scaling.flagged)
        if (
            not len(scaling.centres) == len(scaling.spreads) == n_features
            or np.shape(self.hidden_weights) != (n_units, n_inputs)
            or np.shape(self.output_weights) != (len(self.output_biases), n_inputs + n_units)
        ):
            raise ValueError("its weights do not fit together")
        return self

    def logits(self, features: Features, rows: NDArray[np.intp]) -> Singles:
        """The chosen rows' scores, of shape (rows, classes)."""
        layers = (self.hidden_weights, self.hidden_biases, self.output_weights, self.output_biases)
        hidden_weights, hidden_biases, weights, biases = (np.array(x, np.float32) for x in layers)
        out = np.empty((len(rows), len(biases)), np.float32)

        def work(share: slice) -> None:
            inputs = self.scaling.apply(features, rows[share])
            hidden = np.maximum(_layer(inputs, hidden_weights, hidden_biases), 0)
            out[share] = _layer(np.vstack([inputs, hidden]), weights, biases).T

        on_all_cores(work, len(rows), share=4096)
        return out


@entry_point
def _standardise(raw: Singles, centres: Singles, spreads: Singles) -> None:
    clip = np.float32(_CLIP)
    for feature in range(len(raw)):
        values = raw[feature]
        if feature < len(centres):
            centre, spread = centres[feature], spreads[feature]
            for row in range(len(values)):
                scaled = min(max((values[row] - centre) / spread, -clip), clip)
                values[row] = np.float32(0) if np.isnan(values[row]) else scaled
        else:
            for row in range(len(values)):
                values[row] = np.isnan(values[row])


@entry_point
def _layer(inputs: Singles, weights: Singles, biases: Singles) -> Singles:
    """weights @ inputs + biases. BLAS would round a row differently by its place in the batch."""
    n_rows = inputs.shape[1]
    out = np.empty((len(biases), n_rows), np.float32)
    # A strip's inputs stay in the cache while every unit reads them.
    for start in range(0, n_rows, 512):
        for unit in range(len(biases)):
            total = out[unit, start : start + 512]
            total[:] = biases[unit]
            for source in range(len(inputs)):
                values, weight = inputs[source, start : start + 512], weights[unit, source]
                if weight != 0:
                    for row in range(len(total)):
                        total[row] += weight * values[row]
    return out
