import gzip
import json

import pytest

from labelkin import InputError, Vocabulary
from labelkin.runs import read_run
from tests.support import corpus

VOCABULARY = Vocabulary(corpus.LABELS)
MTI = """\
7|*Asthma|C0000001|90210|MH|RtM via: Asthma|TI;AB|MM;RC
7|Ventolin|C0000002|5120|ET|Entry Term Replacement for "Albuterol";RtM via: Ventolin|AB|MM
7|Renamed Since|C0000003|800|MH|||RC
7|compound 12|C0000004|700|NM|RtM via: compound 12|AB|MM
7|Albuterol|C0000002|300|MH|||RC
------
7|Humans|C0000005|1000|CT|CT Text Lookup: patients||MM
7|drug therapy|C0000006|44|SH1|Drug Therapy|AB|MM
8|blood|C0000007|20|SH|Blood|AB|MM
"""


@pytest.fixture
def read(tmp_path):
    def read(content, name="run.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_run(path, lambda d: [VOCABULARY.resolve(each) or each for each in d.labels])

    return read


def ids(run):
    return {key: [each.id for each in labels] for key, labels in run.answers.items()}


@pytest.mark.parametrize(
    "content",
    [
        MTI,
        gzip.compress(MTI.encode()),
        "\ufeff\r\n" + MTI.replace("\n", "\r\n\r\n"),
        "PMID|Term|CUI|Score|Type|Misc|Location|Path\n" + MTI,
        MTI.replace("|", " | ").lower(),
    ],
    ids=["clean", "gzip", "windows", "header", "spaced in lower case"],
)
def test_mti_gives_its_headings_once_each_with_check_tags_first(read, content):
    found = ids(read(content))
    assert [label.upper() for label in found["7"]] == [
        "D006801",
        "D001249",
        "D000420",
        "RENAMED SINCE",
    ]
    assert found["8"] == []


def test_json_labels_are_sorted_by_score_and_keep_their_selection(read):
    labels = [
        {"name": "heart attack", "score": "0.2", "selected": False},
        {"uri": "http://id.nlm.nih.gov/mesh/D001241", "label": "Aspirine", "score": 0.8},
    ]
    run = read(json.dumps({"PMID": 7, "labels": labels}), "other.jsonl.gz")
    assert [(e.id, e.score, e.selected) for e in run.answers["7"]] == [
        ("D001241", 0.8, True),
        ("D009203", 0.2, False),
    ]
    assert run.name == "other"


def test_bare_labels_keep_their_order(read):
    run = read('{"id": "a", "labels": ["Mice", "D001249"]}\n{"id": "b", "labels": "Mice|Asthma"}')
    assert ids(run) == {"a": ["D051379", "D001249"], "b": ["D051379", "D001249"]}


def test_results_win_over_the_documents_own_labels_beside_them(read):
    run = read('{"document_id": "a", "labels": ["Mice"], "results": [{"uri": "D001249"}]}')
    assert ids(run) == {"a": ["D001249"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the run is empty"),
        (MTI + "9|Asth", "line 10: this is no line of a run"),
        ("id,labels\n1,Asthma", "line 1: this is no line of a run"),
        ('{"id": "a", "labels": []}\n{"id": "a", "labels": []}', "line 2: the id 'a' came before"),
        ('{"id": "a", "labels": []}\n{"id": ', "line 2: not valid JSON"),
        ('{"labels": ["Mice"]}', "needs an id"),
        ('{"id": "a", "labels": [{"id": "x", "score": "high"}]}', "must be a number"),
        ('{"id": "a", "labels": [{"id": "x", "selected": "no"}]}', "true or false"),
        ('{"id": "a", "labels": [{"id": "x", "score": 1}, "y"]}', "only some labels"),
        ('{"id": "a", "labels": [["x", 0.5]]}', "a label must be"),
    ],
)
def test_a_bad_run_is_refused_with_its_place_and_cause(read, content, message):
    with pytest.raises(InputError, match=f"run.txt.*{message}"):
        read(content)
