"""Benchmarks, the demo world, snapshots and splits."""
