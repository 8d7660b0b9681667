"""Patent landscaping: sorting patents into an analyst's own categories.

Axes: N patents, M training patents, C categories, D features.
"""
