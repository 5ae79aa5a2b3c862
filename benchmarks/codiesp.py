"""Diagnosis coding on CodiEsp: quality, what marks tell, and how time grows with a record's length.

    python benchmarks/codiesp.py --data DIR

Each variant is trained on `train` with no option, and scored on `dev` over the best 1,000 codes.
"""

import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from measuring import parser_for, print_table

from labelkin import Collection, Document, read_documents, read_vocabulary

VARIANTS = {
    "Spanish, with spans": ("es", True),
    "Spanish, labels only": ("es", False),
    "English": ("en", False),
}
MARKS = ("unmarked", "negated", "hypothetical", "family")


def main() -> None:
    data: Path = parser_for(__doc__).parse_args().data
    vocabulary = read_vocabulary(data / "icd" / "icd10cm-tabular-2026.xml.gz")
    quality, marks = [], []
    with tempfile.TemporaryDirectory() as home:
        for number, (variant, (language, with_spans)) in enumerate(VARIANTS.items()):
            train, dev = (
                list(read_documents(data / "codiesp" / f"{part}.{language}.jsonl.gz"))
                for part in ("train", "dev")
            )
            collection = Collection.create(f"icd{number}", language=language, home=home)
            given = train if with_spans else [replace(each, spans=()) for each in train]
            collection.index(given, vocabulary=vocabulary)
            started = time.process_time()
            held_out = collection.train().held_out
            seconds = time.process_time() - started
            metrics = collection.evaluate(dev, limit=1000).metrics
            quality.append(
                (variant, metrics.map, metrics.at_cutoff.micro.f1, held_out.f1, f"{seconds:.0f}")
            )
            marks.append((variant, *marked_mentions(collection, dev)))
        print_table(
            ["Variant", "MAP", "Micro-F1", "Micro-F1 within `train`", "CPU s to train"], quality
        )
        print_table(["True codes, of mentioned", *MARKS], marks)
        print_table(
            ["Words", "CPU ms", "Time a word, against 5,000 words"], growth(collection, dev)
        )


def marked_mentions(collection: Collection, documents: Sequence[Document]) -> Iterator[str]:
    """Of the codes among a record's best 50 that it mentions, how many are true. A code counts
    as marked if none of its mentions is unmarked."""
    found, true = Counter[str](), Counter[str]()
    answers = collection.suggest_many(documents, limit=50, explain=True)
    for document, answer in zip(documents, answers, strict=True):
        for label in answer.labels:
            assert label.evidence
            mentions = [each for each in label.evidence.mentions if not each.learned]
            kinds = {mark for each in mentions for mark in each.marks or ("unmarked",)}
            for kind in {"unmarked"} & kinds or kinds:
                found[kind] += 1
                true[kind] += label.id in document.labels
    return (f"{true[kind] / max(found[kind], 1):.0%} of {found[kind]:,}" for kind in MARKS)


def growth(collection: Collection, documents: Sequence[Document]) -> Iterator[Sequence[object]]:
    words = " ".join(document.text for document in documents).split(" ")
    each_word = []
    for count in (5_000, 20_000, 50_000, 100_000):
        text, started = " ".join(islice(cycle(words), count)), time.process_time()
        for _ in range(5):
            collection.suggest(text)
        seconds = (time.process_time() - started) / 5
        each_word.append(seconds / count)
        yield f"{count:,}", f"{1000 * seconds:.0f}", f"{each_word[-1] / each_word[0]:.2f}"


if __name__ == "__main__":
    main()
