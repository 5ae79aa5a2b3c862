"""A document's form in the cluster store's index, and the query that finds similar ones."""

import base64

import orjson

from labelkin_indexer.analysis import Analyzer
from labelkin_indexer.document import Document
from labelkin_indexer.progress import in_batches
from labelkin_indexer.stores import Neighbour, Query
from labelkin_indexer.stores.cluster.connection import Json

_TOKENS_IN_A_TEXT = 5000  # more_like_this reads no further in any one text.
_KEYWORD = {"type": "keyword", "ignore_above": 8000}  # Lucene refuses a term over 32 kB.

# `rest` is not mapped: it is the other fields as one string, which no metadata can upset.
PROPERTIES = {
    "id": {"type": "keyword"},
    "title": {"type": "text"},
    "text": {"type": "text"},
    "labels": _KEYWORD,
    "group": _KEYWORD,
    "text_hash": {"type": "keyword"},
    "terms": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
    # Labels and year in one doc value, which keeps their order and spares reading `_source`.
    "neighbour": {"type": "binary", "doc_values": True},
}
DOCUMENT_FIELDS = ["id", "title", "text", "labels", "rest"]


def source_of(document: Document, analyzer: Analyzer) -> Json:
    rest = document.to_json()
    source = {name: rest.pop(name) for name in DOCUMENT_FIELDS[:-1]}
    source["rest"] = orjson.dumps(rest).decode()
    if document.labels and document.has_text:  # Only these can be neighbours.
        source |= {
            "group": document.group,
            "text_hash": document.text_hash,
            "terms": " ".join(analyzer.terms(document)),
            "neighbour": base64.b64encode(orjson.dumps([document.labels, document.year])).decode(),
        }
    return source


def document_of(source: Json) -> Document:
    rest = orjson.loads(source.pop("rest"))
    return Document.from_json(source | rest)


def search_for(query: Query, k: int) -> Json:
    """The terms are chosen already, so every setting that would drop one is off."""
    tokens = (term for term, count in query.terms.items() for _ in range(count))
    like = {
        "fields": ["terms"],
        "like": [" ".join(part) for part in in_batches(tokens, _TOKENS_IN_A_TEXT)],
        "max_query_terms": len(query.terms),
        "min_term_freq": 1,
        "min_doc_freq": 1,
        "minimum_should_match": 0,
        "boost_terms": 1,
    }
    excluded = {
        "id": query.exclude_id,
        "group": query.exclude_group,
        "text_hash": query.exclude_text_hash,
    }
    must_not = [{"term": {name: value}} for name, value in excluded.items() if value]
    return {
        "query": {"bool": {"must": {"more_like_this": like}, "must_not": must_not}},
        "size": k,
        "sort": ["_score", "id"],
        "track_total_hits": False,
        "stored_fields": "_none_",
        "docvalue_fields": ["neighbour"],
    }


def neighbour_of(hit: Json) -> Neighbour:
    similarity, document_id = hit["sort"]
    # Some servers leave the padding off, and too much of it does no harm.
    labels, year = orjson.loads(base64.b64decode(hit["fields"]["neighbour"][0] + "=="))
    return Neighbour(document_id, similarity, labels, year)
