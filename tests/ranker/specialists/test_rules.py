import random

import numpy as np

from labelkin import Document
from labelkin_indexer.analysis import analyzer_for
from labelkin_ranker.specialists.rule_mining import mine_rules
from labelkin_ranker.specialists.rules import Rule, meets, passes
from labelkin_ranker.specialists.terms import TermTable, WordCounts

ENGLISH = analyzer_for("en")
FILLER = "liver kidney serum dose trial cohort enzyme lesion sample method".split()


def rules_for(phrases, has_label):
    chance = random.Random(0)
    picks = [[phrase for phrase in phrases if chance.random() < 0.15] for _ in range(1500)]
    documents = [
        Document(text=" ".join(chance.sample([*own, *chance.sample(FILLER, 3)], len(own) + 3)))
        for own in picks
    ]
    words, truth = WordCounts(), np.array([has_label(own) for own in picks])
    table = TermTable.of(words.counting(documents), ENGLISH)
    rules = mine_rules(table.presence, truth, table.terms, words.commonest(ENGLISH), 0)
    return {rule.text for rule in rules}, passes(rules, table)[truth].mean()


def test_terms_are_stems_and_their_pairs_and_rare_ones_can_be_dropped():
    documents = [
        Document(title="Genes", text="of expression"),
        Document(text="A gene expressed twice"),
    ]
    assert set(TermTable.of(documents, ENGLISH, 2).terms) == {"gene", "express", "gene express"}
    assert TermTable.of(documents, ENGLISH).columns(
        ["twice", "absent", "gene"]
    ).toarray().tolist() == [
        [0, 0, 1],
        [1, 0, 1],
    ]


def test_a_rule_needs_all_of_its_terms_and_none_of_its_absent_ones():
    table = TermTable.of(
        [Document(text=text) for text in ("dog cat", "dog cat rat", "dog", "")], ENGLISH
    )
    rules = [Rule(("dog", "cat"), ("rat",), ""), Rule((), ("dog",), "")]
    assert meets(rules, table).T.tolist() == [
        [True, False, False, False],
        [False, False, False, True],
    ]
    assert not passes([], table).any()


def test_planted_rules_are_found_and_shown_in_whole_words():
    phrases = ["acute", "suddenly", "severe", "chronic"]
    found, recall = rules_for(
        phrases, lambda own: "acute" in own or {"suddenly", "severe"} <= {*own}
    )
    assert '"acute"' in found
    assert found - {'"acute"'} in ({'"severe" AND "suddenly"'}, {'"suddenly"'}, {'"severe"'})
    assert recall == 1


def test_a_label_that_holds_unless_a_word_denies_it_gets_a_rule_of_absence():
    found, recall = rules_for(["rats", "rabbits"], lambda own: not own)
    assert 'NOT "rabbits" AND NOT "rats"' in found
    assert recall == 1
