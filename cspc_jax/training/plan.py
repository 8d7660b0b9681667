"""The feeds of a run: which examples make each step, and what they are to teach."""

import jax
import numpy as np
from jaxtyping import Float

from cspc_jax.data.dataset import Split
from cspc_jax.data.examples import Example
from cspc_jax.data.feed import Feed, Gather, Layout
from cspc_jax.data.sampling import Indices, deal, mixed_draws
from cspc_jax.data.sizes import Sizes
from cspc_jax.devices.hosts import Topology
from cspc_jax.patents.symbols import subclasses_of
from cspc_jax.training.inputs import Inputs


def training_feed(
    inputs: Inputs, gather: Gather | None = None, topology: Topology | None = None
) -> Feed:
    """Examples are numbered with the patents first and the scheme's texts after them."""
    settings, loss = inputs.config.train, inputs.config.loss
    train, scheme = inputs.train, inputs.scheme_texts

    def example_at(index: int) -> Example:
        return train[index] if index < len(train) else scheme[index - len(train)]

    def supervision(example: Example, index: int) -> tuple[Float[np.ndarray, " C"], float]:
        targets = inputs.scheme.indicators([subclasses_of(example.ipc)]).toarray()[0]
        if index < len(train):
            return targets, 1 / settings.batch_size
        return targets, loss.scheme_weight / settings.scheme_texts

    both = zip(train.sizes, scheme.sizes, strict=True)
    sizes = Sizes(*map(np.concatenate, both))
    steps = [step for epoch in range(settings.epochs) for step in _epoch(inputs, sizes, epoch)]
    layout = _layout(inputs, topology or Topology.current(), settings.accumulation, gather)
    return Feed(example_at, sizes, steps, layout, supervision)


def steps_per_epoch(inputs: Inputs) -> int:
    return -(-sum(map(bool, inputs.train_labels)) // inputs.config.train.batch_size)


def _epoch(inputs: Inputs, sizes: Sizes, epoch: int) -> list[Indices]:
    settings, costs = inputs.config.train, sizes.costs
    rng = np.random.default_rng([settings.seed, epoch])
    count = steps_per_epoch(inputs)
    draws = mixed_draws(
        inputs.train_labels, count * settings.batch_size, settings.label_sampling, rng
    )
    steps = deal(draws, costs, count)
    if labels := inputs.scheme_texts.subclasses:
        texts = len(inputs.train) + mixed_draws(labels, count * settings.scheme_texts, 1, rng)
        steps = list(map(np.concatenate, zip(steps, deal(texts, costs, count), strict=True)))
    return [steps[step] for step in rng.permutation(count)]


def evaluation_feed(inputs: Inputs, split: Split, gather: Gather | None = None) -> Feed:
    """Inference keeps no activations, so it takes more at once than a pass of training."""
    settings, topology = inputs.config.train, Topology.current()
    per_pass = -(-settings.batch_size // (settings.accumulation * topology.devices))
    on_cpu = jax.default_backend() == "cpu"  # Whose caches favour small batches.
    per_step = topology.devices * (max(per_pass, 8) if on_cpu else max(4 * per_pass, 32))
    steps = deal(np.arange(len(split)), split.sizes.costs, -(-len(split) // per_step))
    return Feed(split.__getitem__, split.sizes, steps, _layout(inputs, topology, 1, gather))


def _layout(inputs: Inputs, topology: Topology, accumulation: int, gather: Gather | None) -> Layout:
    encoder, labels = inputs.maker.encoder, len(inputs.scheme.subclasses)
    max_tokens = 0 if inputs.config.encoder.frozen or gather else encoder.max_tokens
    return Layout(topology, accumulation, max_tokens, encoder.width, labels, gather)
