"""The landscaping methods, by the names that `--method` takes."""

from cspc_jax.errors import CspcError
from cspc_jax.landscape.features import Resources
from cspc_jax.landscape.methods.base import Method
from cspc_jax.landscape.methods.baselines import CodeSvm, Keywords, TextSvm, Words
from cspc_jax.landscape.methods.default import Default

_METHODS: dict[str, type[Method]] = {
    "default": Default,
    "words": Words,
    "svm": TextSvm,
    "svm-codes": CodeSvm,
    "keywords": Keywords,
}
_PAPERS_BEST = "abstract+claims+description+graph"


def make_method(name: str, resources: Resources) -> Method:
    family, _, parts = name.partition(":")
    if family == "tmm":
        from cspc_jax.landscape.methods.tmm import Tmm  # Only this one needs the trainer.

        return Tmm(resources, (parts or _PAPERS_BEST).split("+"))
    if name not in _METHODS:
        raise CspcError(
            f"There is no method {name!r}. Choose from {', '.join(_METHODS)}, tmm[:PARTS]."
        )
    return _METHODS[name](resources)
