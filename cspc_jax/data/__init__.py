"""From patents to tensors: claim selection, claim graphs, the TFDS dataset, batches."""
