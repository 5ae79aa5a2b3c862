"""Does quality hold on three shards, and do two `annotate` workers split the work?

    python -m tests.support.servers elasticsearch-9 --heap 2g -- \\
        python benchmarks/shards.py --data DIR

Each shard weighs terms by its own documents, so its neighbours differ a little from one shard's.
The same citations are trained and scored on one shard and on three. Then an index of citations is
annotated by one worker, and again by two. All that is made on the server is removed at the end.
"""

import argparse
import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from pathlib import Path

from labelkin.collection import Collection
from labelkin.reading import read_documents
from labelkin_indexer.stores.cluster import access, bulk
from labelkin_indexer.stores.cluster.connection import Connection, json_lines, path_of
from labelkin_indexer.stores.cluster.scroll import Scroll

SHARD_COUNTS = (1, 3)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds mesh/")
    parser.add_argument("--url", default=os.environ.get("LABELKIN_TEST_URL"))
    parser.add_argument("--every", type=int, default=1, help="use only every Nth citation")
    parser.add_argument("--set", default="test", help="the set to score (default: test)")
    parser.add_argument("--annotate", type=int, default=10_000, help="citations to annotate")
    options = parser.parse_args()
    if not options.url:
        parser.error("give the server's --url")
    mesh, run = options.data / "mesh", f"shards-{secrets.token_hex(3)}"
    train = mesh / "train.jsonl.gz"

    with ExitStack() as stack:
        os.environ["LABELKIN_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
        print("shards  citations  MAP@25  micro-F1  MAP ratio  index s  train s  citations/s")
        maps = []
        for shards in SHARD_COUNTS:
            collection = Collection.create(f"{run}-{shards}", url=options.url, shards=shards)
            stack.callback(collection.delete)
            times = [time.perf_counter()]
            citations = islice(read_documents(train), 0, None, options.every)
            stored = collection.index(citations, vocabulary=mesh / "vocabulary.tsv.gz").documents
            times.append(time.perf_counter())
            collection.train()
            times.append(time.perf_counter())
            metrics = collection.evaluate(mesh / f"{options.set}.jsonl.gz").metrics
            rate = metrics.documents / (time.perf_counter() - times[2])
            maps.append(metrics.map)
            print(
                f"{shards:6}  {stored:9,}  {metrics.map:6.4f}  {metrics.at_cutoff.micro.f1:8.4f}  "
                f"{maps[-1] / maps[0]:9.3f}  {times[1] - times[0]:7.0f}  "
                f"{times[2] - times[1]:7.0f}  {rate:11.0f}",
                flush=True,
            )

        connection = Connection(options.url, authorization=access.authorization())
        stack.enter_context(closing(connection))
        print("\nworkers  each annotated  written once  wall s  speed ratio")
        walls = []
        for workers in (1, 2):
            with unlabelled_index(connection, f"{run}-articles", train, options.annotate) as index:
                started = time.perf_counter()
                counts = annotate(collection.name, index, workers)
                walls.append(time.perf_counter() - started)
                once, total = written_once(connection, index)
            print(
                f"{workers:7}  {' + '.join(map(str, counts)):>14}  {f'{once}/{total}':>12}  "
                f"{walls[-1]:6.1f}  {walls[0] / walls[-1]:11.2f}",
                flush=True,
            )
            if not once == sum(counts) == total:
                sys.exit("the workers did not annotate each citation exactly once")
        print(f"\nOn {os.cpu_count()} cores, which a server on this machine shares.")


@contextmanager
def unlabelled_index(connection: Connection, index: str, file: Path, size: int) -> Iterator[str]:
    connection.request("PUT", path_of(index), {"settings": {"number_of_shards": 3}})
    try:
        actions = (
            bulk.Action(
                each.id,
                json_lines({"index": {"_id": each.id}}, {"title": each.title, "text": each.text}),
            )
            for each in islice(read_documents(file), size)
        )
        bulk.load(connection, index, actions, verb="stored")
        yield index
    finally:
        connection.request("DELETE", path_of(index))


def annotate(name: str, index: str, workers: int) -> list[int]:
    """How many documents each of these simultaneous processes annotated."""
    command = [sys.executable, "-m", "labelkin", "annotate", name, "--index", index]
    command += ["--format", "json", "--slice"]
    processes = [
        subprocess.Popen([*command, f"{worker + 1}/{workers}"], stdout=subprocess.PIPE)
        for worker in range(workers)
    ]
    outputs = [process.communicate()[0] for process in processes]
    if any(process.returncode for process in processes):
        sys.exit("a worker failed")
    return [json.loads(output)["annotated"] for output in outputs]


def written_once(connection: Connection, index: str) -> tuple[int, int]:
    """The server's own word: how many documents are at their second version, and of how many."""
    scroll = Scroll(connection, index, {"size": 5000, "version": True, "_source": False})
    versions = [hit["_version"] for hits in scroll.pages() for hit in hits]
    return versions.count(2), len(versions)


if __name__ == "__main__":
    main()
