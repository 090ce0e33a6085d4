"""`python -m solvefarm` is the `solvefarm` command."""

from solvefarm.cli import main

if __name__ == "__main__":
    main()
