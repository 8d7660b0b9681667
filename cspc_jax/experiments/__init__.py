"""Sweeps of runs, and their launching on GPUs and Slurm."""
