"""Measurements of speed and cost, and the PyTorch peers. None of it is installed."""
