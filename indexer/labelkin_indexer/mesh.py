"""What is particular to MeSH."""

import re

SYSTEM = "mesh"
DESCRIPTOR_ID = re.compile(r"D\d{6}(?:\d{3})?")
_QUALIFIED_ID = re.compile(
    rf"(?:https?://id\.nlm\.nih\.gov/mesh/(?:\d{{4}}/)?|mesh:)({DESCRIPTOR_ID.pattern})",
    re.IGNORECASE,
)

# The headings that NLM's indexers consider for every article, in the order of their check list.
CHECK_TAGS = {
    "D006801": "Humans",
    "D000818": "Animals",
    "D008297": "Male",
    "D005260": "Female",
    "D011247": "Pregnancy",
    "D007231": "Infant, Newborn",
    "D007223": "Infant",
    "D002675": "Child, Preschool",
    "D002648": "Child",
    "D000293": "Adolescent",
    "D055815": "Young Adult",
    "D000328": "Adult",
    "D008875": "Middle Aged",
    "D000368": "Aged",
    "D000369": "Aged, 80 and over",
    "D002415": "Cats",
    "D002417": "Cattle",
    "D002642": "Chick Embryo",
    "D006224": "Cricetinae",
    "D004285": "Dogs",
    "D006168": "Guinea Pigs",
    "D051379": "Mice",
    "D011817": "Rabbits",
    "D051381": "Rats",
    "D049690": "History, Ancient",
    "D049691": "History, Medieval",
    "D049668": "History, 15th Century",
    "D049669": "History, 16th Century",
    "D049670": "History, 17th Century",
    "D049671": "History, 18th Century",
    "D049672": "History, 19th Century",
    "D049673": "History, 20th Century",
    "D049674": "History, 21st Century",
}

# The subheadings, with those that NLM has retired, since older exports still carry them.
QUALIFIERS = frozenset(
    qualifier.strip()
    for qualifier in """abnormalities, administration & dosage, adverse effects, agonists,
    analogs & derivatives, analysis, anatomy & histology, antagonists & inhibitors, biosynthesis,
    blood, blood supply, cerebrospinal fluid, chemical synthesis, chemically induced, chemistry,
    classification, complications, congenital, contraindications, cytology, deficiency, diagnosis,
    diagnostic imaging, diagnostic use, diet therapy, drug effects, drug therapy, economics,
    education, embryology, enzymology, epidemiology, ethics, ethnology, etiology, genetics,
    growth & development, history, immunology, injuries, innervation, instrumentation,
    isolation & purification, legislation & jurisprudence, manpower, metabolism, methods,
    microbiology, mortality, nursing, organization & administration, parasitology, pathogenicity,
    pathology, pharmacokinetics, pharmacology, physiology, physiopathology, poisoning,
    prevention & control, psychology, radiation effects, radiography, radionuclide imaging,
    radiotherapy, rehabilitation, secondary, secretion, standards, statistics & numerical data,
    supply & distribution, surgery, therapeutic use, therapy, toxicity, transmission,
    transplantation, trends, ultrasonography, ultrastructure, urine, utilization, veterinary,
    virology""".split(",")
)


def uri(descriptor_id: str) -> str:
    return f"http://id.nlm.nih.gov/mesh/{descriptor_id}"


def id_in(written: str) -> str | None:
    """The id in one of NLM's URIs, of any year, or in a form such as `MESH:D006801`."""
    found = _QUALIFIED_ID.fullmatch(written.strip())
    return found[1].upper() if found else None
