"""The `pointspectrum` command, from a checkout. `python run.py --help` lists its keys."""

from pointspectrum.runs.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
