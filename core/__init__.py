"""Chronopath: reasoning over knowledge graphs that keep growing."""
