"""Our speed beside PyTorch's, on the same real patents. The peers live in `launch/`."""
