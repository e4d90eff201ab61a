"""Work on runs: requests, the worker and its queue, updates and sweeps."""
