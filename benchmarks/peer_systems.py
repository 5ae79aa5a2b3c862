"""Drives one system inside its own environment, for peers.py. It needs only that system.

python peer_systems.py train-napkinxc FOLDER
python peer_systems.py answer SYSTEM FOLDER
python peer_systems.py once SYSTEM FOLDER
"""

import json
import pickle
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

LIMIT = 25
WARM_REQUESTS = 200

Record = dict[str, Any]
Suggest = Callable[[Sequence[Record]], list[list[tuple[str, float]]]]


def text_of(record: Record) -> str:
    return " ".join(f"{record['title']} {record['text']}".split())


def records_in(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def labelkin(folder: Path) -> Suggest:
    from labelkin import Collection, Document

    collection = Collection.open("mesh", home=folder / "labelkin")

    def suggest(records: Sequence[Record]) -> list[list[tuple[str, float]]]:
        answers = collection.suggest_many(map(Document.from_json, records), limit=LIMIT)
        return [[(label.id, label.score) for label in answer.labels] for answer in answers]

    return suggest


def annif(folder: Path) -> Suggest:
    from annif.corpus import Document
    from annif.registry import AnnifRegistry

    project = AnnifRegistry(str(folder / "projects.cfg"), str(folder / "data"), False).get_project(
        "both"
    )

    def suggest(records: Sequence[Record]) -> list[list[tuple[str, float]]]:
        answers = []
        for first in range(0, len(records), 32):  # Annif's own batch size.
            batch = [Document(text=text_of(record)) for record in records[first : first + 32]]
            for found in project.suggest(batch).filter(LIMIT):
                uris = [(project.subjects[each.subject_id].uri, each.score) for each in found]
                answers.append([(uri.rpartition("/")[2], float(score)) for uri, score in uris])
        return answers

    return suggest


def napkinxc(folder: Path) -> Suggest:
    from napkinxc.models import PLT

    vectorizer, ids = pickle.loads((folder / "napkinxc" / "terms.pickle").read_bytes())
    model = PLT(str(folder / "napkinxc"), threads=1)
    model.load()

    def suggest(records: Sequence[Record]) -> list[list[tuple[str, float]]]:
        answers = model.predict_proba(vectorizer.transform(map(text_of, records)), top_k=LIMIT)
        return [[(ids[label], score) for label, score in answer] for answer in answers]

    return suggest


def train_napkinxc(folder: Path) -> None:
    """A probabilistic label tree with its default settings, on sublinear tf-idf of words."""
    import numpy as np
    from napkinxc.models import PLT
    from sklearn.feature_extraction.text import TfidfVectorizer

    records = records_in(folder / "train.jsonl")
    ids = sorted({label for record in records for label in record["labels"]})
    numbers = {label: number for number, label in enumerate(ids)}
    vectorizer = TfidfVectorizer(sublinear_tf=True, min_df=2, dtype=np.float32)
    vectors = vectorizer.fit_transform(map(text_of, records))
    labels = [[numbers[label] for label in record["labels"]] for record in records]
    PLT(str(folder / "napkinxc"), threads=0, seed=1).fit(vectors, labels)
    (folder / "napkinxc" / "terms.pickle").write_bytes(pickle.dumps((vectorizer, ids)))


def answer(suggest: Suggest, folder: Path) -> None:
    """Write the answers for each set, the rate in bulk and the median time of one request."""
    sets = json.loads((folder / "sets.json").read_text("utf-8"))
    suggest(sets["dev"][:1])
    started = time.process_time()
    answers = {name: suggest(records) for name, records in sets.items()}
    rate = sum(map(len, sets.values())) / (time.process_time() - started)
    times = []
    for record in sets["test"][:WARM_REQUESTS]:
        started = time.perf_counter()
        suggest([record])
        times.append(time.perf_counter() - started)
    result = {"answers": answers, "rate": rate, "warm": statistics.median(times)}
    (folder / "answers.json").write_text(json.dumps(result))


if __name__ == "__main__":
    task, *system, where = sys.argv[1:]
    if task == "train-napkinxc":
        train_napkinxc(Path(where))
    else:
        loaded = {"labelkin": labelkin, "annif": annif, "napkinxc": napkinxc}[system[0]](
            Path(where)
        )
        if task == "answer":
            answer(loaded, Path(where))
        else:
            print(loaded([{"title": "", "text": sys.stdin.read()}]))
