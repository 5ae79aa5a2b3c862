"""Suggests labels from a controlled vocabulary, such as MeSH or ICD, and says why.

The names in `__all__` are the public API. Each is imported on first use, so that
`labelkin --help` loads nothing heavy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from labelkin.ablating import Ablation as Ablation
    from labelkin.annotating import AnnotateReport as AnnotateReport
    from labelkin.collection import Collection as Collection
    from labelkin.describing import CollectionInfo as CollectionInfo
    from labelkin.describing import ModelInfo as ModelInfo
    from labelkin.evaluating import Evaluation as Evaluation
    from labelkin.indexing import IndexReport as IndexReport
    from labelkin.reading import read_documents as read_documents
    from labelkin.reading import read_vocabulary as read_vocabulary
    from labelkin.refining import Refinement as Refinement
    from labelkin_indexer.document import Document as Document
    from labelkin_indexer.document import Note as Note
    from labelkin_indexer.document import Span as Span
    from labelkin_indexer.errors import BusyError as BusyError
    from labelkin_indexer.errors import ClusterError as ClusterError
    from labelkin_indexer.errors import InputError as InputError
    from labelkin_indexer.errors import LabelkinError as LabelkinError
    from labelkin_indexer.errors import LabelkinWarning as LabelkinWarning
    from labelkin_indexer.errors import LimitError as LimitError
    from labelkin_indexer.errors import NotFoundError as NotFoundError
    from labelkin_indexer.errors import NotTrainedError as NotTrainedError
    from labelkin_indexer.errors import StorageError as StorageError
    from labelkin_indexer.formats import DocumentFormat as DocumentFormat
    from labelkin_indexer.formats import InputFile as InputFile
    from labelkin_indexer.formats import VocabularyFormat as VocabularyFormat
    from labelkin_indexer.vocabulary import Label as Label
    from labelkin_indexer.vocabulary import Vocabulary as Vocabulary
    from labelkin_ranker.candidates import pairs_of as pairs_of
    from labelkin_ranker.evidence import EvidenceSource as EvidenceSource
    from labelkin_ranker.evidence import Findings as Findings
    from labelkin_ranker.suggestions import DocumentSuggestions as DocumentSuggestions
    from labelkin_ranker.suggestions import Evidence as Evidence
    from labelkin_ranker.suggestions import Mention as Mention
    from labelkin_ranker.suggestions import RelatedLabel as RelatedLabel
    from labelkin_ranker.suggestions import SimilarDocument as SimilarDocument
    from labelkin_ranker.suggestions import Suggestion as Suggestion

__version__ = "0.1.0"

_HOMES = {
    "labelkin.ablating": "Ablation",
    "labelkin.annotating": "AnnotateReport",
    "labelkin.collection": "Collection",
    "labelkin.describing": "CollectionInfo ModelInfo",
    "labelkin.evaluating": "Evaluation",
    "labelkin.indexing": "IndexReport",
    "labelkin.reading": "read_documents read_vocabulary",
    "labelkin.refining": "Refinement",
    "labelkin_indexer.document": "Document Note Span",
    "labelkin_indexer.errors": """BusyError ClusterError InputError LabelkinError
        LabelkinWarning LimitError NotFoundError NotTrainedError
        StorageError""",
    "labelkin_indexer.formats": "DocumentFormat InputFile VocabularyFormat",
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
