"""Grids of runs: planned from a TOML file, run here or on a cluster, and summed up in a table."""
