"""The IPC scheme, the coding tree and its static aggregation arrays."""
