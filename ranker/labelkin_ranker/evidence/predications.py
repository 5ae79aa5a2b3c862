"""Semantic predications (Lu 2015, §4.3.3): whether a label is the subject or the object of a
statement, as both are in "aspirin prevents stroke"."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from labelkin_indexer.analysis import Analyzer
from labelkin_ranker.arrays import Array, Arrays
from labelkin_ranker.batch import Batch
from labelkin_ranker.candidates import Candidates, among, documents_in
from labelkin_ranker.corpus import Corpus
from labelkin_ranker.evidence import EvidenceSource, Findings
from labelkin_ranker.evidence.given_labels import GivenLabels
from labelkin_ranker.evidence.mentions import Mentions
from labelkin_ranker.evidence.phrase_findings import PhraseFindings
from labelkin_ranker.labels import LabelSpace
from labelkin_ranker.suggestions import Evidence
from labelkin_ranker.texts import SENTENCE_END, STOP_WORD, analyse

# English verbs by which one biomedical thing treats, causes, changes or goes with another.
_VERBS = """abolish accompany activate affect aggravate alleviate alter ameliorate antagonize
    associate attenuate augment bind block catalyze cause complicate contain convert correlate
    cure decrease detect diagnose diminish disrupt downregulate elevate elicit encode enhance
    evoke exacerbate express impair improve inactivate increase induce infect influence inhibit
    interact lower mediate modulate phosphorylate potentiate precede predict predispose prevent
    produce prolong promote protect raise receive reduce regulate relieve restore reverse secrete
    stimulate suppress treat trigger upregulate worsen""".split()
_IRREGULAR = "bound undergo undergoes undergoing undergone underwent"


@dataclass(frozen=True, kw_only=True)
class Predications(EvidenceSource):
    """A verb's subject and object are the nearest mentions on either side in its sentence, with
    at most `reach` other words, not counting stop words, between each and the verb.

    A document's own `field`, where it has one, stands in place of these patterns.
    """

    field: str = "predications"
    reach: int = 3

    def prepare(self, labels: LabelSpace, analyzer: Analyzer) -> Arrays:
        return Mentions().prepare(labels, analyzer)

    def fit(self, corpus: Corpus, prepared: Arrays) -> Arrays:
        return Mentions().fit(corpus, prepared)

    def examine(self, batch: Batch, learned: Arrays) -> Findings:
        return _Statements(self, batch, Mentions().examine(batch, learned))


@cache
def _verb_forms(analyzer: Analyzer) -> Array:
    """Whole forms and not stems, which "inhibition" and "activity" would share."""

    def inflected(verb: str) -> Iterator[str]:
        root = verb.removesuffix("e")
        changed = re.sub("y$", "i", root)
        yield from (verb, f"{changed}es", f"{changed}ed", f"{root}ing")

    written = " ".join([_IRREGULAR, *(form for verb in _VERBS for form in inflected(verb))])
    texts = analyse([(written, "")], analyzer)
    return texts.words.forms[texts.tokens[: texts.title_lengths[0]]]


def _arguments(value: object) -> Sequence[str]:
    if isinstance(value, str):
        value = [each for each in re.split(r"[;\n]", value) if each.strip()]
    arguments = []
    for each in value if isinstance(value, list | tuple) else [value]:
        match each.split("|") if isinstance(each, str) else each:
            case [str(subject), str(), str(target)] | {
                "subject": str(subject),
                "object": str(target),
            }:
                arguments += [subject, target]
            case _:
                raise ValueError("a list of [subject, predicate, object], or of such objects")
    return arguments


class _Statements(Findings):
    def __init__(self, settings: Predications, batch: Batch, mentions: PhraseFindings) -> None:
        self._batch, self._field = batch, settings.field
        self._given = GivenLabels(batch, settings.field, _arguments)
        self._found, self._firsts, self._lasts = _patterns(batch, mentions, settings.reach)
        self._pairs = self._given.or_else(self._found)

    def features(self, candidates: Candidates) -> Mapping[str, Array]:
        return {"argument": among(candidates.pairs, self._pairs)}

    def explain(self, row: int, label: int) -> Evidence:
        pair = row << 32 | label
        if pair not in self._pairs:
            return Evidence()
        if row in self._given.rows:
            return Evidence(remarks=(f"The document's field {self._field!r} names it.",))
        first = np.argmax(self._found == pair)
        words = self._batch.mention(row, self._firsts[first], self._lasts[first]).text
        return Evidence(remarks=(f"It is the subject or object of “{' '.join(words.split())}”.",))


def _patterns(batch: Batch, mentions: PhraseFindings, reach: int) -> tuple[Array, Array, Array]:
    """Each subject and object as a pair, with the first and last token of its statement."""
    texts, strong = batch.texts, np.flatnonzero(mentions.is_strong)
    pairs = mentions.pairs[strong]
    firsts, lasts = mentions.matches.firsts[strong], mentions.matches.lasts[strong]
    kinds = texts.words.kinds[texts.tokens]
    is_verb = np.isin(texts.words.forms, _verb_forms(batch.context.analyzer))[texts.tokens]
    is_verb[firsts] = is_verb[lasts] = False  # The "binding" of "protein binding" is no verb.
    verbs = np.flatnonzero(is_verb)

    by_last, by_first = np.argsort(lasts, kind="stable"), np.argsort(firsts, kind="stable")
    before = np.searchsorted(lasts[by_last], verbs) - 1
    after = np.searchsorted(firsts[by_first], verbs)
    has_both = (before >= 0) & (after < len(pairs))
    verbs, subjects, objects = verbs[has_both], by_last[before[has_both]], by_first[after[has_both]]
    words, sentences = np.cumsum(kinds < STOP_WORD), np.cumsum(kinds == SENTENCE_END)
    holds = (
        (documents_in(pairs[subjects]) == documents_in(pairs[objects]))
        & (sentences[lasts[subjects]] == sentences[firsts[objects]])
        & (words[verbs - 1] - words[lasts[subjects]] <= reach)
        & (words[firsts[objects] - 1] - words[verbs] <= reach)
        & (pairs[subjects] != pairs[objects])
    )
    subjects, objects = subjects[holds], objects[holds]
    arguments = pairs[np.concatenate((subjects, objects))]
    return arguments, np.tile(firsts[subjects], 2), np.tile(lasts[objects], 2)
