"""Why a document got a label."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from labelkin_ranker.arrays import Array
from labelkin_ranker.candidates import CandidateTable, documents_in, labels_in
from labelkin_ranker.gathering import FIRST_PASS
from labelkin_ranker.model import Model, Verdict
from labelkin_ranker.suggestions import Evidence, Mention


def explain(model: Model, verdict: Verdict, pairs: Array) -> list[Evidence]:
    """The evidence for each of these candidates."""
    findings = verdict.gathered.findings.values()
    parts = [
        [each.explain(row, label) for each in findings]
        for row, label in zip(documents_in(pairs).tolist(), labels_in(pairs).tolist(), strict=True)
    ]
    if model.specialists:
        from labelkin_ranker.specialists import remarks

        for own, said in zip(parts, remarks(model.specialists, verdict.batch, pairs), strict=True):
            own.append(Evidence(remarks=said))
    ids = {similar.id for part in chain.from_iterable(parts) for similar in part.neighbours}
    stored = model.context.store.get(sorted(ids)) if ids else {}
    titles = {document.id: document.title for document in stored.values()}
    return [
        Evidence(
            mentions=_without_overlaps(chain.from_iterable(part.mentions for part in own)),
            neighbours=tuple(
                replace(similar, title=titles.get(similar.id, ""))
                for part in own
                for similar in part.neighbours
            ),
            words=tuple(dict.fromkeys(word for part in own for word in part.words)),
            remarks=tuple(remark for part in own for remark in part.remarks),
            shares=shares,
        )
        for own, shares in zip(parts, _shares(model, verdict, pairs), strict=True)
    ]


def _without_overlaps(mentions: Iterable[Mention]) -> tuple[Mention, ...]:
    """In reading order. Where two sources found the same words, the earlier source's stands.
    Learned phrases are shown only for want of any other."""
    found = list(mentions)
    kept: list[Mention] = []
    for new in [mention for mention in found if not mention.learned] or found:
        if not any(m.field == new.field and m.start < new.end and new.start < m.end for m in kept):
            kept.append(new)
    return tuple(sorted(kept, key=lambda mention: (mention.field != "title", mention.start)))


def _shares(model: Model, verdict: Verdict, pairs: Array) -> list[dict[str, float]]:
    totals: dict[str, Array] = defaultdict(lambda: np.zeros(len(pairs)))

    def credit(table: CandidateTable, contributions: Array) -> None:
        places = np.searchsorted(table.candidates.pairs, pairs)
        present = np.append(table.candidates.pairs, -1)[places] == pairs
        for name, moved in zip(table.names, contributions[:, places[present]], strict=True):
            totals[name.partition(".")[0]][present] += moved

    passes = [
        (model.preset.first_pass, model.first_pass, verdict.gathered.table),
        (model.preset.learner, model.learner, verdict.shortlist.table),
    ]
    for learner, learned, table in passes:
        if learner:
            credit(table, learner.contributions(learned, table.values, table.candidates.starts))
    # The first pass's own scores only restate what its sources said.
    totals.pop(FIRST_PASS, None)
    return [_normalised(list(totals), moved) for moved in np.array(list(totals.values())).T]


def _normalised(sources: Sequence[str], moved: Array) -> dict[str, float]:
    shares = moved / max(np.abs(moved).sum(), 1e-12)
    order = np.argsort(-np.abs(shares), kind="stable")
    return {sources[each]: round(float(shares[each]), 4) for each in order if shares[each]}
