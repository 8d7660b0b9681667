"""The systems that CSPC-LA is compared with. `configs/baselines/` has a config for each.

A baseline is a function from `BaselineInputs` and a workdir to the scores of the held-out splits.
Axes: B patents, L word pieces, D features, C labels.
"""
