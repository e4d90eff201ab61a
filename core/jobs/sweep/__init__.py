"""Grids of runs: planned from a TOML file, and run here or on a cluster."""
