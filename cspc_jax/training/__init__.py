"""The pmap step, the loop, checkpoints and export."""
