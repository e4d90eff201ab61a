"""The lifelong paper's baselines (section 5.1), each a short Reasoner on the shared parts."""
