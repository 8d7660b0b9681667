"""The feeds of a run: which examples make each step, and what they are to teach."""

import numpy as np
from jaxtyping import Float

from cspc_jax.data.dataset import Split
from cspc_jax.data.examples import Example
from cspc_jax.data.feed import Feed, Layout, cost_of
from cspc_jax.data.sampling import deal, mixed_draws
from cspc_jax.patents.symbols import subclasses_of
from cspc_jax.training.inputs import Inputs


def training_feed(inputs: Inputs) -> Feed:
    settings, train, columns = inputs.config.train, inputs.train, inputs.scheme.columns
    per_epoch = -(-sum(map(bool, inputs.train_labels)) // settings.batch_size)
    steps = []
    for epoch in range(settings.epochs):
        rng = np.random.default_rng([settings.seed, epoch])
        count = per_epoch * settings.batch_size
        draws = mixed_draws(inputs.train_labels, count, settings.label_sampling, rng)
        hands = deal(draws, cost_of(train.sizes), per_epoch)
        steps += [hands[hand] for hand in rng.permutation(per_epoch)]

    def supervision(example: Example, index: int) -> tuple[Float[np.ndarray, " C"], float]:
        targets = np.zeros(len(columns), np.float32)
        targets[[columns[s] for s in subclasses_of(example.ipc) if s in columns]] = 1
        return targets, 1 / settings.batch_size

    layout = _layout(inputs, settings.accumulation)
    return Feed(train.__getitem__, train.sizes, steps, layout, supervision)


def evaluation_feed(inputs: Inputs, split: Split) -> Feed:
    settings = inputs.config.train
    per_step = -(-settings.batch_size // settings.accumulation)
    steps = deal(np.arange(len(split)), cost_of(split.sizes), -(-len(split) // per_step))
    return Feed(split.__getitem__, split.sizes, steps, _layout(inputs, 1))


def _layout(inputs: Inputs, accumulation: int) -> Layout:
    encoder = inputs.maker.encoder
    row_length = 0 if inputs.config.encoder.frozen else encoder.max_tokens
    return Layout(accumulation, row_length, encoder.width, len(inputs.scheme.subclasses))
