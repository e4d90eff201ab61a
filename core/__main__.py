"""`python -m core` in a checkout, and the installed `chronopath` command."""

import sys
from pathlib import Path


def main() -> None:
    # The app's pages import `core`, so the command does too, whatever name it was installed under.
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
    from core.cli import run_command

    run_command()


if __name__ == "__main__":
    main()
