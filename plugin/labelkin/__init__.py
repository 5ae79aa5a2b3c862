"""Suggests labels from a controlled vocabulary, such as MeSH or ICD, and says why.

The names in `__all__` are the public API. Each is imported on first use, so that
`labelkin --help` loads nothing heavy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from labelkin.collection import Collection as Collection

__version__ = "0.1.0"

_HOMES = {
    "labelkin.collection": "Collection",
    "labelkin.reading": "read_documents read_vocabulary",
    "labelkin_indexer.document": "Document Note Span",
    "labelkin_indexer.errors": """BusyError ClusterError InputError LabelkinError LabelkinWarning
        LimitError NotFoundError NotTrainedError StorageError""",
    "labelkin_indexer.formats": "DocumentFormat VocabularyFormat",
    "labelkin_indexer.vocabulary": "Label Vocabulary",
    "labelkin_ranker.candidates": "pairs_of",
    "labelkin_ranker.evidence": "EvidenceSource Findings",
    "labelkin_ranker.suggestions": """DocumentSuggestions Evidence Mention RelatedLabel
        SimilarDocument Suggestion""",
}
_HOME_OF = {name: module for module, names in _HOMES.items() for name in names.split()}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> object:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'labelkin' has no attribute {name!r}")
    return getattr(import_module(_HOME_OF[name]), name)
