"""SKOS, as Turtle, N-Triples or RDF/XML. A concept's id is its URI."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.files import InputFile
from labelkin_indexer.formats.xml_records import one_line, root_name, syntax_errors
from labelkin_indexer.vocabulary import Label, Vocabulary

if TYPE_CHECKING:
    from rdflib import Graph

_TURTLE = re.compile(
    r"(?im)^[ \t]*+(@?prefix\s+[\w.-]*:\s*<|@base\s|<\S+>[ \t]+<\w+://\S+>[ \t]+[<\x22_])"
)
_BASE = "urn:labelkin:"  # Relative URIs must not depend on where the file lies.


def recognises(file: InputFile) -> bool:
    return root_name(file) == "RDF" or _TURTLE.search(file.head_text) is not None


def vocabulary(file: InputFile) -> Vocabulary:
    from rdflib import OWL, RDF, SKOS, URIRef

    graph = _graph(file)
    labelled = {*graph.subjects(RDF.type, SKOS.Concept), *graph.subjects(SKOS.prefLabel)}
    for kind in (SKOS.ConceptScheme, SKOS.Collection, SKOS.OrderedCollection, OWL.Ontology):
        labelled -= set(graph.subjects(RDF.type, kind))
    labelled -= {c for c, flag in graph.subject_objects(OWL.deprecated) if str(flag) == "true"}
    concepts = {concept for concept in labelled if isinstance(concept, URIRef)}
    labels = []
    for concept in sorted(concepts):
        preferred = list(graph.objects(concept, SKOS.prefLabel))
        others = (*graph.objects(concept, SKOS.altLabel), *graph.objects(concept, SKOS.hiddenLabel))
        names = _in(preferred, file.language) or _in(preferred, "en") or _in(preferred, None)
        name = names[0] if names else str(concept)
        synonyms = (each for each in _in([*preferred, *others], file.language) if each != name)
        above = {*graph.objects(concept, SKOS.broader), *graph.subjects(SKOS.narrower, concept)}
        parents = tuple(sorted(map(str, above & concepts)))
        labels.append(Label(str(concept), name, tuple(synonyms), str(concept), parents))
    return Vocabulary(labels)


def _in(literals: Iterable[Any], language: str | None) -> list[str]:
    """The texts in this language, or in any for None, and then those with no language tag."""
    tagged = ((getattr(each, "language", None) or "", one_line(str(each))) for each in literals)
    fitting = sorted(
        (not tag, tag, text)
        for tag, text in tagged
        if text and (not tag or language in (None, tag.lower().partition("-")[0]))
    )
    return list(dict.fromkeys(text for *_, text in fitting))


def _graph(file: InputFile) -> Graph:
    from rdflib import Graph

    is_xml = root_name(file) == "RDF"
    data = (
        _checked_xml(file)
        if is_xml
        else "".join(line.rstrip("\r\n") + "\n" for line in file.lines())
    )
    # rdflib logs a traceback for each odd date or URI, which is of no concern here.
    logger = logging.getLogger("rdflib.term")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        return Graph().parse(data=data, format="xml" if is_xml else "turtle", publicID=_BASE)
    except Exception as error:  # Its parsers raise all kinds, RecursionError among them.
        line = getattr(error, "lines", None)
        file.position = f"line {line + 1}" if isinstance(line, int) else ""
        reason = one_line(str(getattr(error, "_why", error)))[:100]
        raise InputError(f"the RDF is malformed or cut short ({reason})") from error
    finally:
        logger.disabled = was_disabled


def _checked_xml(file: InputFile) -> bytes:
    """RDF/XML often abbreviates URIs by entities. libxml2 bounds those, and loads no others."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities="internal", no_network=True)  # type: ignore[arg-type]
    with syntax_errors(file):
        return etree.tostring(etree.fromstring(file.stream.read().lstrip(), parser))
