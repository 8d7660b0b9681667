"""The network's view of whole splits, computed on all devices."""

import jax
import numpy as np
from tqdm import tqdm

from cspc_jax.data.dataset import Split
from cspc_jax.data.feed import Feed
from cspc_jax.inference.blend import Evidence
from cspc_jax.training.trainer import Trainer


def gather_evidence(
    trainer: Trainer, feed: Feed, split: Split, with_logits: bool = True
) -> Evidence:
    """In the split's order. Every host must call this."""
    logits = vectors = np.zeros((0, 0), np.float32)
    quiet = jax.process_index() > 0
    outputs = trainer.infer(feed.batches())
    for indices, some_logits, some_vectors in tqdm(
        outputs, "Scoring", len(feed), False, delay=3, mininterval=1, disable=quiet
    ):
        if not len(vectors):
            logits = np.zeros((len(split), some_logits.shape[-1] * with_logits), np.float32)
            vectors = np.zeros((len(split), some_vectors.shape[-1]), np.float32)
        real = indices >= 0
        logits[indices[real]] = some_logits[real][:, : logits.shape[1]]
        vectors[indices[real]] = some_vectors[real]
    return Evidence(logits, vectors, split.texts)
