"""Path finders for static graphs: TMAPath and its baselines."""
