"""Random indexing and co-occurrence on the thesis's 18 million label sets, and on a tenth of that.

    python benchmarks/label_sets.py --data DIR [--sets N]

A generated set takes half of its labels from one citation of `mesh/train`, and the rest from a
second that shares a label with it; one label in ten is then any of the vocabulary. So new pairs
keep coming, as in a real corpus. The sets are good for measuring cost, and for nothing else.
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from labelkin.reading import read_documents, read_vocabulary
from labelkin_ranker.arrays import Ragged
from labelkin_ranker.candidates import distinct, documents_in, labels_in, pairs_of
from labelkin_ranker.evidence.cooccurrence import Cooccurrence, count_pairs
from labelkin_ranker.evidence.random_indexing import RandomIndexing

CHUNK = 50_000  # As training streams them.


def real_sets(data: Path) -> tuple[Ragged, int]:
    """With labels numbered by falling frequency, as a model does, and the vocabulary's size."""
    vocabulary = read_vocabulary(data / "vocabulary.tsv.gz")
    numbers = {label_id: number for number, label_id in enumerate(vocabulary)}
    documents = read_documents(data / "train.jsonl.gz", vocabulary=vocabulary)
    rows = (
        [numbers[each] for each in document.labels if each in numbers] for document in documents
    )
    sets = Ragged.of([row for row in rows if row])
    ranks = np.argsort(np.argsort(-np.bincount(sets.values, minlength=len(numbers))))
    return Ragged(sets.starts, ranks[sets.values]), len(numbers)


def generate(real: Ragged, label_count: int, chunks: int, path: Path) -> None:
    chance = np.random.default_rng(0)
    carriers = Ragged.grouped(real.values, real.owners(), label_count)
    with path.open("wb") as file:
        for _ in range(chunks):
            first = chance.integers(len(real.starts) - 1, size=CHUNK)
            shared = real.values[chance.integers(real.starts[first], real.starts[first + 1])]
            among = carriers.starts[shared], carriers.starts[shared + 1]
            parents = real.take(first), real.take(carriers.values[chance.integers(*among)])
            pairs = np.concatenate([pairs_of(each.owners(), each.values) for each in parents])
            pairs = pairs[chance.random(len(pairs)) < 0.5]
            strays = pairs_of(documents_in(pairs), chance.integers(label_count, size=len(pairs)))
            pairs = distinct(np.where(chance.random(len(pairs)) < 0.1, strays, pairs))
            np.save(file, np.searchsorted(documents_in(pairs), np.arange(CHUNK + 1)))
            np.save(file, labels_in(pairs).astype(np.int32))


def measure(method: str, path: Path, chunks: int, label_count: int) -> tuple[float, float]:
    """CPU seconds, and the peak megabytes of this process, which does nothing else."""

    def stream() -> Iterator[Ragged]:
        with path.open("rb") as file:
            for _ in range(chunks):
                yield Ragged(np.load(file), np.load(file))

    RandomIndexing(dimension=10).vectors(lambda: islice(stream(), 1), label_count, 0)  # Compiles.
    started = time.process_time()
    if method == "random indexing":
        RandomIndexing().vectors(stream, label_count, 0)
    else:
        count_pairs(stream(), label_count, Cooccurrence().max_pairs)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - started, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sets", type=int, default=18_000_000)
    given = parser.parse_args()
    tenth = max(given.sets // CHUNK // 10, 1)
    # A fresh process each time, forked from a small one, since a peak is never reset.
    fresh = ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        real, label_count = fresh.submit(real_sets, given.data / "mesh").result()
        path = Path(folder, "sets")
        generate(real, label_count, 10 * tenth, path)
        print("| Method | Label sets | CPU seconds | Peak MB |\n| --- | --- | --- | --- |")
        for method in ("random indexing", "co-occurrence"):
            costs = []
            for chunks in (tenth, 10 * tenth):
                costs.append(fresh.submit(measure, method, path, chunks, label_count).result())
                cells = f"{chunks * CHUNK:,} | {costs[-1][0]:.1f} | {costs[-1][1]:,.0f}"
                print(f"| {method} | {cells} |", flush=True)
            slower, larger = np.divide(costs[1], costs[0])
            print(f"| {method} | ratio | {slower:.1f} | {larger:.2f} |")


if __name__ == "__main__":
    main()
