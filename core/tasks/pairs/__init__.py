"""Runs on static graphs: the task loop, its results, and the questions put to it."""
