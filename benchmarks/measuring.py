"""What a command costs, and the options and tables that the benchmarks share."""

import argparse
import gzip
import resource
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

LABELKIN = (sys.executable, "-m", "labelkin")


@dataclass(frozen=True)
class Cost:
    """CPU and wall seconds, and peak resident megabytes. Costs add up as steps in a row do."""

    cpu: float = 0.0
    wall: float = 0.0
    peak: float = 0.0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.cpu + other.cpu, self.wall + other.wall, max(self.peak, other.peak))


def measured(*command: object, stdin: str = "", folder: Path | None = None) -> Cost:
    """Run a command to its end. A failure ends the benchmark."""
    words = list(map(str, command))
    # A child's peak memory starts from its parent's, so a small process stands between.
    runner = [sys.executable, Path(__file__).absolute(), *words]
    done = subprocess.run(runner, input=stdin, capture_output=True, text=True, cwd=folder)
    if done.returncode:
        sys.exit(f"{done.stderr[-2000:]}\nfailed: {' '.join(words)}")
    return Cost(*map(float, done.stdout.split()))


def compile_kernels(mesh: Path, scratch: Path) -> None:
    """A small training in LABELKIN_HOME, so that none that is measured pays for numba's cache."""
    with gzip.open(mesh / "train.jsonl.gz") as citations:
        (scratch / "few.jsonl").write_bytes(b"".join(islice(citations, 200)))
    measured(*LABELKIN, "index", "few", scratch / "few.jsonl")
    measured(*LABELKIN, "train", "few")


def megabytes(*folders: Path) -> float:
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return sum(path.stat().st_size for path in files) / 2**20


def parser_for(description: str | None) -> argparse.ArgumentParser:
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=description, formatter_class=formatter)
    parser.add_argument("--data", type=Path, required=True, help="see benchmarks/README.md")
    return parser


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, a row as soon as it is known."""
    print("\n| " + " | ".join(columns) + " |\n|" + " --- |" * len(columns), flush=True)
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    started = time.perf_counter()
    status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, peak)
    sys.exit(status)
