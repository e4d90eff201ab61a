"""`python -m core` in a checkout."""

from .cli import run_command

run_command()
