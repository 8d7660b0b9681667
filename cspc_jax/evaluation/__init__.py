"""Metrics and the decision rule."""
