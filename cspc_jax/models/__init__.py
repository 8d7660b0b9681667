"""Flax modules and losses.

Axes: B patents, S texts, R rows of tokens, L tokens in a row, N claims or tree nodes,
E edges, H attention heads, D width, C labels, V supervised outputs.
"""
