"""Heads turn patent vectors into logits. `model.head = "NAME"` takes the one in NAME.py here."""

import dataclasses
import importlib

import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

from cspc_jax.config_schema import ModelSettings
from cspc_jax.errors import CspcError
from cspc_jax.labels.aggregation import Parents
from cspc_jax.labels.scheme import Scheme
from cspc_jax.models.dropout import Key


@dataclasses.dataclass(frozen=True)
class LabelNodes:
    """What a head may start from."""

    count: int
    vectors: Float[Array, "N D"]  # Embedded titles: the C labels', then their ancestors'.
    parents: Parents  # The label tree, whose leaves are those N nodes.
    main_groups: int = 0  # How many of the labels, the last ones, are no subclasses.

    @classmethod
    def blank(cls, scheme: Scheme, parents: Parents, width: int) -> "LabelNodes":
        """For a network whose weights are about to be loaded."""
        vectors = jnp.zeros((len(scheme.nodes), width))
        return cls(len(scheme.labels), vectors, parents, len(scheme.main_groups))

    @property
    def width(self) -> int:
        return self.vectors.shape[1]


class Head(nnx.Module):
    learning_rate_group = "head"
    needs_text_space = False  # Whether it compares patents with embedded texts.

    def __init__(self, labels: LabelNodes, settings: ModelSettings, *, rngs: nnx.Rngs):
        raise NotImplementedError

    def __call__(self, patents: Float[Array, "B D"], key: Key | None) -> Float[Array, "*V B C"]:
        """Logits. Along an optional first axis, the prediction and then others to supervise."""
        raise NotImplementedError

    def label_vectors(self) -> Float[Array, "C D"] | None:
        """What stands for each label, if anything does, for `cspc report` to draw."""
        return None


def head_named(name: str) -> type[Head]:
    module = importlib.import_module(f"{__name__}.{name}")
    own = [x for x in vars(module).values() if getattr(x, "__module__", "") == module.__name__]
    heads = [x for x in own if isinstance(x, type) and issubclass(x, Head)]
    if len(heads) != 1:
        raise CspcError(f"{module.__file__} must define one subclass of Head, not {len(heads)}.")
    return heads[0]
