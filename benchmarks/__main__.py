"""Every figure of docs/methods/speed.md, in one run: ``python -m benchmarks FOLDER``.

FOLDER has data/DF2011.csv, data/DBF2011.txt and the C baseline tools/pricing_reference.c.
Run nothing else meanwhile.
"""

import subprocess
import sys
import time
from pathlib import Path


def main(folder: Path) -> None:
    """Run each benchmark in a process of its own, one after the other."""
    choices = folder / "data" / "DF2011.csv"
    benchmarks: dict[str, list[object]] = {
        "start_up": [choices],
        "sfem": [choices],
        "report": [],
        "regress": [],
        "plan": [],
        "people": [folder, "scores", "actr", "speed"],
        "qlearning": [],
        "pricing": [folder / "tools" / "pricing_reference.c"],
        "tournament": [],
        "actr": [],
        "llm": [],
        "lab": ["sqlite", "late", "llm", "groups", "long=250", "limit", "faults", "crowd"],
    }
    for name, arguments in benchmarks.items():
        print(f"\n==== {name}", flush=True)
        start = time.monotonic()
        command = [sys.executable, "-u", "-m", f"benchmarks.{name}", *map(str, arguments)]
        status = subprocess.run(command, check=False).returncode
        print(f"({'FAILED after ' if status else ''}{time.monotonic() - start:.0f} s)")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
