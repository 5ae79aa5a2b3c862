"""A trained specialist, and its stored form."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from labelkin_ranker.evaluation.label_sets import Floats
from labelkin_ranker.specialists.filters import CLASSIFIERS, Filter
from labelkin_ranker.specialists.rules import Flags, Rule, meets, passes
from labelkin_ranker.specialists.terms import TermTable

_LEAST_SCORE = 0.001  # Also that of a label which the system did not consider.


@dataclass(frozen=True, kw_only=True)
class Specialist:
    """Moves the log odds of a system's score for one label by `weights` times its `signals`.

    `rules_filter` judges the documents that meet a rule, and `system_filter` those that the
    system selects. The label is then selected from a probability of `threshold`.
    """

    label: str
    rules: Sequence[Rule]
    rules_filter: Filter | None
    system_filter: Filter | None
    weights: Floats
    threshold: float

    def revised(self, table: TermTable, scores: Floats, selected: Flags) -> Floats:
        """Each document's probability of the label, given what the system made of it."""
        passed = passes(self.rules, table)
        margins = [margins_of(each, table) for each in (self.rules_filter, self.system_filter)]
        evidence = signals(scores, passed, selected, *margins)
        return logistic(log_odds(scores) + evidence @ self.weights)

    def remarks(self, table: TermTable) -> list[str]:
        """A sentence for each document."""
        remarks = []
        margins = margins_of(self.rules_filter, table)
        for met, margin in zip(meets(self.rules, table), margins, strict=True):
            texts = [rule.text for rule, is_met in zip(self.rules, met, strict=True) if is_met]
            finding = f"recall rules met: {'; '.join(texts) or 'none'}"
            if texts and self.rules_filter:
                opinion = "accepts" if margin > 0 else "rejects"
                finding += f"; their filter ({self.rules_filter.method}) {opinion} the label"
            remarks.append(f"A specialist revised the sources' score and decided ({finding}).")
        return remarks


def margins_of(trained: Filter | None, table: TermTable) -> Floats:
    return trained.margins(table) if trained else np.zeros(len(table))


def signals(
    scores: Floats, passed: Flags, selected: Flags, rules_margins: Floats, system_margins: Floats
) -> Floats:
    """Shape (documents, 5). A filter speaks only of the kind of document that it learned from."""
    ones = np.ones(len(scores))
    return np.column_stack(
        [ones, log_odds(scores), passed, passed * rules_margins, selected * system_margins]
    )


def log_odds(scores: Floats) -> Floats:
    bounded = np.clip(scores, _LEAST_SCORE, 1 - _LEAST_SCORE)
    return np.asarray(np.log(bounded / (1 - bounded)))


def logistic(odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(odds / 2)) / 2)


def to_arrays(specialists: Sequence[Specialist]) -> dict[str, NDArray[Any]]:
    """Numbers as they are; all that is text in one JSON document, as bytes. None gives nothing."""
    arrays: dict[str, NDArray[Any]] = {}

    def described(trained: Filter | None, prefix: str) -> dict[str, Any] | None:
        if trained is None:
            return None
        numbers = {"idf": trained.idf, **vars(trained.classifier)}
        arrays.update({f"{prefix}_{name}": array for name, array in numbers.items()})
        kind = next(name for name, each in CLASSIFIERS.items() if each is type(trained.classifier))
        return {"method": trained.method, "terms": trained.terms, "kind": kind, "prefix": prefix}

    records = [
        {
            "label": each.label,
            "rules": list(map(asdict, each.rules)),
            "rules_filter": described(each.rules_filter, f"rules{number}"),
            "system_filter": described(each.system_filter, f"system{number}"),
            "threshold": each.threshold,
            "weights": each.weights.tolist(),
        }
        for number, each in enumerate(specialists)
    ]
    return arrays | {"manifest": np.frombuffer(orjson.dumps(records), np.uint8)} if records else {}


def from_arrays(arrays: Mapping[str, NDArray[Any]]) -> list[Specialist]:
    def restored(record: dict[str, Any] | None) -> Filter | None:
        if record is None:
            return None
        prefix = f"{record['prefix']}_"
        own = {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
        idf = own.pop("idf")
        return Filter(record["method"], record["terms"], idf, CLASSIFIERS[record["kind"]](**own))

    return [
        Specialist(
            label=record["label"],
            rules=[Rule((*r["present"],), (*r["absent"],), r["text"]) for r in record["rules"]],
            rules_filter=restored(record["rules_filter"]),
            system_filter=restored(record["system_filter"]),
            threshold=record["threshold"],
            weights=np.array(record["weights"]),
        )
        for record in (orjson.loads(arrays["manifest"].tobytes()) if arrays else ())
    ]
