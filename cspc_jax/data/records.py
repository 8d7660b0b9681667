"""An example as the dataset stores it: padded tensors with masks. See docs/formats.md."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import tensorflow_datasets as tfds
from jaxtyping import Shaped
from tensorflow_datasets.core.utils import gcs_utils

from cspc_jax.data.batches import Capacity
from cspc_jax.data.claim_graph import ClaimEdges
from cspc_jax.data.examples import Example

gcs_utils._is_gcs_disabled = True  # TFDS has no public switch for its look-ups on Google Cloud.


def record_features(
    labels: Sequence[str], max_claims: int, max_tokens: int, vector_width: int | None
) -> tfds.features.FeaturesDict:
    def tensor(dtype: type, *shape: int) -> tfds.features.Tensor:
        # Raw bytes decode many times faster than lists of numbers.
        return tfds.features.Tensor(shape=shape, dtype=dtype, encoding="bytes")

    room, texts = _room(max_claims), 2 + max(max_claims, 1)
    features = {
        "id": tfds.features.Text(),
        "date": tfds.features.Text(),
        "ipc": tfds.features.Sequence(tfds.features.Text()),
        "cpc": tfds.features.Sequence(tfds.features.Text()),
        "labels": tfds.features.Sequence(tfds.features.ClassLabel(names=labels)),
        "texts": tfds.features.Sequence(tfds.features.Text(), length=texts),
        "all_claims": tfds.features.Sequence(tfds.features.Text()),
        "tokens": tensor(np.int32, texts, max_tokens),
        "token_mask": tensor(np.bool_, texts, max_tokens),
        "claim_numbers": tensor(np.int32, room.claims),
        "claim_mask": tensor(np.bool_, room.claims),
        "claim_independent": tensor(np.bool_, room.claims),
        "citation_edges": tensor(np.int32, room.citations, 2),
        "citation_mask": tensor(np.bool_, room.citations),
        "coreference_edges": tensor(np.int32, room.siblings, 2),
        "coreference_mask": tensor(np.bool_, room.siblings),
    }
    if vector_width:
        features["vectors"] = tensor(np.float32, texts, vector_width)
    return tfds.features.FeaturesDict(features)


def to_record(
    example: Example, labels: list[str], max_claims: int, max_tokens: int
) -> dict[str, Any]:
    room = _room(max_claims)
    texts = 2 + room.claims
    lengths = _padded(np.array([len(tokens) for tokens in example.tokens]), texts)
    token_mask = np.arange(max_tokens) < lengths[:, None]
    tokens = np.zeros(token_mask.shape, np.int32)
    tokens[token_mask] = np.concatenate(example.tokens)
    record = {
        "id": example.id,
        "date": example.date,
        "ipc": list(example.ipc),
        "cpc": list(example.cpc),
        "labels": labels,
        "texts": example.texts + [""] * (texts - len(example.texts)),
        "all_claims": list(example.all_claims),
        "tokens": tokens,
        "token_mask": token_mask,
        "claim_numbers": _padded(np.array(example.claim_numbers, np.int32), room.claims),
        "claim_mask": np.arange(room.claims) < len(example.claim_numbers),
        "claim_independent": np.isin(range(room.claims), example.independent),
        "citation_edges": _padded(example.edges.citations, room.citations),
        "citation_mask": np.arange(room.citations) < len(example.edges.citations),
        "coreference_edges": _padded(example.edges.siblings, room.siblings),
        "coreference_mask": np.arange(room.siblings) < len(example.edges.siblings),
    }
    if example.vectors is not None:
        record["vectors"] = _padded(example.vectors, texts)
    return record


def from_record(record: Mapping[str, Any]) -> Example:
    texts = 2 + int(record["claim_mask"].sum())
    lengths = record["token_mask"].sum(1)
    citations = record["citation_edges"][record["citation_mask"]]
    cites_none = np.bincount(citations[:, 0]) == 1  # The best guess, for an older dataset.
    return Example(
        id=record["id"].decode(),
        ipc=tuple(code.decode() for code in record["ipc"]),
        texts=[text.decode() for text in record["texts"][:texts]],
        claim_numbers=record["claim_numbers"][: texts - 2].tolist(),
        tokens=[record["tokens"][text, : lengths[text]] for text in range(texts)],
        edges=ClaimEdges(
            citations,
            record["coreference_edges"][record["coreference_mask"]],
        ),
        vectors=record["vectors"][:texts] if "vectors" in record else None,
        date=record.get("date", b"").decode(),  # Format 1 lacks these three.
        cpc=tuple(code.decode() for code in record.get("cpc", ())),
        all_claims=tuple(claim.decode() for claim in record.get("all_claims", ())),
        independent=tuple(np.flatnonzero(record.get("claim_independent", cites_none)).tolist()),
    )


def _room(max_claims: int) -> Capacity:
    return Capacity.for_any(1, max(max_claims, 1))  # TFDS can't store a tensor of size zero.


def _padded(array: Shaped[np.ndarray, "n ..."], length: int) -> Shaped[np.ndarray, "length ..."]:
    padded = np.zeros((length, *array.shape[1:]), array.dtype)
    padded[: len(array)] = array
    return padded
