"""The last layer of a classifier."""

import math

from flax import nnx


class OutputLayer(nnx.Linear):
    """Starts near the labels' prior, of two for each patent."""

    learning_rate_group = "head"

    def __init__(self, width: int, labels: int, *, rngs: nnx.Rngs):
        prior = nnx.initializers.constant(-math.log(max(labels / 2 - 1, 1)))
        small = nnx.initializers.normal(0.01)
        super().__init__(width, labels, kernel_init=small, bias_init=prior, rngs=rngs)
