"""A group model on disk, in one file of plain arrays. See docs/formats.md."""

import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from jaxtyping import Shaped
from scipy.sparse import csc_array, csr_array

from cspc_jax.classifier.parts.blend import Blend, Mix
from cspc_jax.classifier.parts.group_evidence import Evidence
from cspc_jax.classifier.parts.groups import GroupFeatures, GroupModel
from cspc_jax.labels.group_tree import GroupTree
from cspc_jax.labels.scheme import Scheme
from cspc_jax.labels.target import Target

GROUP_MODEL = "group_model.npz"
_MATRICES = ("weights", "titles")

Arrays = Mapping[str, Shaped[np.ndarray, "..."]]


def save_groups(model: GroupModel, folder: Path) -> None:
    tree = model.tree
    described = {
        "symbols": tree.symbols,
        "titles": tree.titles,
        "schemes": list(tree.members),
        "levels": list(model.evidence),
        "mixes": {x.name: list(map(dataclasses.asdict, two)) for x, two in model.mixes.items()},
        "rescalings": model.rescalings,
    }
    arrays = {
        "json": np.frombuffer(json.dumps(described).encode(), np.uint8),
        "parents": np.arange(len(tree.parents), dtype=np.int32) - tree.parents,
        "mean": model.views.mean,
        "axes": model.views.axes,
    }
    arrays |= {f"{scheme} members": members for scheme, members in tree.members.items()}
    for level, evidence in model.evidence.items():
        arrays |= {f"{level} {scheme} counts": each for scheme, each in evidence.counts.items()}
        arrays[f"{level} usage"] = evidence.usage
        for name in _MATRICES:
            arrays |= _packed(f"{level} {name}", getattr(evidence, name))
    np.savez_compressed(folder / GROUP_MODEL, allow_pickle=False, **arrays)


def groups_from(arrays: Arrays, scheme: Scheme, blend: Blend) -> GroupModel:
    described = json.loads(arrays["json"].tobytes())
    schemes, size = described["schemes"], len(described["symbols"])
    tree = GroupTree(
        described["symbols"],
        np.arange(size, dtype=np.int32) - arrays["parents"],
        {name: arrays[f"{name} members"] for name in schemes},
        described["titles"],
    )
    evidence = {
        level: Evidence(
            {name: arrays[f"{level} {name} counts"] for name in schemes},
            **{name: _unpacked(f"{level} {name}", arrays, size) for name in _MATRICES},
            usage=arrays[f"{level} usage"],
        )
        for level in described["levels"]
    }
    terms = blend.words.terms if blend.words else None
    views = GroupFeatures(terms, blend.reads_all_claims, arrays["mean"], arrays["axes"])
    mixes = {Target.named(k): [Mix(**mix) for mix in two] for k, two in described["mixes"].items()}
    return GroupModel(scheme, tree, views, evidence, mixes, described["rescalings"])


def _packed(name: str, matrix: csr_array) -> Arrays:
    """Column by column, since the groups that share a term are near each other in the tree."""
    columns = matrix.tocsc()
    steps = np.diff(columns.indices, prepend=0).astype("<i4")
    return {
        f"{name} values": columns.data.astype(np.float16),
        f"{name} steps": steps[:, None].view(np.uint8).T.copy(),  # Like bytes compress together.
        f"{name} sizes": np.diff(columns.indptr).astype(np.int32),
    }


def _unpacked(name: str, arrays: Arrays, rows: int) -> csr_array:
    values, steps, sizes = (arrays[f"{name} {part}"] for part in ("values", "steps", "sizes"))
    steps = steps.T.copy().view("<i4")
    indices, ends = np.cumsum(steps, dtype=np.int32), np.cumsum(np.append(0, sizes), dtype=np.int32)
    return csc_array((values.astype(np.float32), indices, ends), (rows, len(sizes))).tocsr()
