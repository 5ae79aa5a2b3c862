"""The page is built as a tree, never by joining strings, so that users' text stays text."""

from xml.etree.ElementTree import Element


def tag(name: str, /, *content: Element | str, **attributes: str | float) -> Element:
    """`class_` stands for `class`, and `text_anchor` for `text-anchor`."""
    element = Element(name)
    for key, value in attributes.items():
        written = value if isinstance(value, str) else f"{value:.4g}"
        element.set(key.rstrip("_").replace("_", "-"), written)
    for part in content:
        if isinstance(part, Element):
            element.append(part)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + part
        else:
            element.text = (element.text or "") + part
    return element
