"""Planned steps, shared out among devices, gathered into one static shape and prefetched."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import grain
import jax
import numpy as np
from jaxtyping import Float, Int, Shaped

from cspc_jax.data.batches import Capacity, gather_graphs, gather_tokens, gather_vectors
from cspc_jax.data.dataset import Sizes
from cspc_jax.data.examples import Example
from cspc_jax.data.packing import assign_rows
from cspc_jax.data.sampling import Indices, deal
from cspc_jax.models.bert import PackedTokens
from cspc_jax.models.network import Graphs

# From an example and its index to its targets and its weight in the step's loss.
Supervision = Callable[[Example, int], tuple[Float[np.ndarray, " C"], float]]

# From a share's examples to `Batch.texts`, for a model that reads them in its own way.
Gather = Callable[[Sequence[Example], Capacity], Shaped[np.ndarray, "..."]]


class Batch(NamedTuple):
    texts: PackedTokens | Float[np.ndarray, "S D"]  # Cached vectors where the encoder is frozen.
    graphs: Graphs
    indices: Int[np.ndarray, " B"]  # -1 for padding.
    targets: Float[np.ndarray, "B C"]
    weights: Float[np.ndarray, " B"]


class Layout(NamedTuple):
    accumulation: int
    row_length: int  # 0 for cached vectors.
    width: int
    labels: int
    gather: Gather | None = None


class Feed:
    """Yields this process's part of each step, with leading axes (local devices, accumulation).

    The capacity is the most that any share of any step needs, so no patent is ever cut or put off.
    """

    def __init__(
        self,
        example_at: Callable[[int], Example],
        sizes: Sizes,
        steps: Sequence[Indices],
        layout: Layout,
        supervision: Supervision | None = None,
    ):
        self._example_at, self._layout, self._supervision = example_at, layout, supervision
        self.steps, costs = steps, cost_of(sizes)
        self._shares = [deal(s, costs, jax.device_count() * layout.accumulation) for s in steps]
        shares = [share for step in self._shares for share in step]
        graphs = np.max([sizes.graphs[share].sum(0) for share in shares], axis=0).tolist()
        self.capacity = Capacity(max(map(len, shares)), *graphs)
        if layout.row_length:
            lengths = (sizes.tokens[share].ravel().tolist() for share in shares)
            rows = max(len(assign_rows(each, [layout.row_length])) for each in lengths)
            self.capacity = self.capacity._replace(rows=rows, row_length=layout.row_length)
        self.tokens = sum(int(costs[share].sum()) for share in shares)

    def __len__(self) -> int:
        return len(self._shares)

    @property
    def token_fill(self) -> float:
        room = self.capacity.rows * self.capacity.row_length
        return self.tokens / (room * len(self) * len(self._shares[0]))

    def batches(self, start: int = 0) -> Iterator[Batch]:
        steps = grain.MapDataset.range(start, len(self)).map(self._step)
        return iter(steps.to_iter_dataset(grain.ReadOptions(num_threads=2, prefetch_buffer_size=4)))

    def _step(self, step: int) -> Batch:
        shape = jax.local_device_count(), self._layout.accumulation
        count = shape[0] * shape[1]
        first = jax.process_index() * count
        shares = [self._share(indices) for indices in self._shares[step][first : first + count]]
        return jax.tree.map(lambda *xs: np.stack(xs).reshape(*shape, *xs[0].shape), *shares)

    def _share(self, indices: Indices) -> Batch:
        capacity, layout = self.capacity, self._layout
        examples = [self._example_at(index) for index in indices]
        batch = Batch(
            texts=self._texts(examples),
            graphs=gather_graphs(examples, capacity),
            indices=np.full(capacity.patents, -1, np.int32),
            targets=np.zeros((capacity.patents, layout.labels), np.float32),
            weights=np.zeros(capacity.patents, np.float32),
        )
        batch.indices[: len(indices)] = indices
        if self._supervision:
            for slot, (example, index) in enumerate(zip(examples, indices, strict=True)):
                batch.targets[slot], batch.weights[slot] = self._supervision(example, index)
        return batch

    def _texts(self, examples: Sequence[Example]) -> PackedTokens | Shaped[np.ndarray, "..."]:
        if self._layout.gather:
            return self._layout.gather(examples, self.capacity)
        if self._layout.row_length:
            return gather_tokens(examples, self.capacity)
        return gather_vectors(examples, self.capacity, self._layout.width)


def cost_of(sizes: Sizes) -> Int[np.ndarray, " examples"]:
    return sizes.tokens.sum(1, dtype=np.int64)
