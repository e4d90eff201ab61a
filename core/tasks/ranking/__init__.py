"""Ranks, metrics and the transfer matrix."""
