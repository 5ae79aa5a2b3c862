"""Any output may be shown on a terminal, so none carries a document's control codes."""

import re

# All but the tab and the line feed, and the marks that reorder the text around them.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def blanked(text: str) -> str:
    return _ACTIVE.sub(" ", text.replace("\r\n", "\n").replace("\r", "\n"))


def escaped(json_text: str) -> str:
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", json_text)


def referenced(xml_text: str) -> str:
    return _ACTIVE.sub(lambda found: f"&#{ord(found[0])};", xml_text)
