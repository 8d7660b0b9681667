"""The patent record, its symbols and claims, and readers of files. No JAX."""
