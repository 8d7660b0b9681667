"""The patent record, its claims and its symbols. No files, and no JAX."""
