"""Reading what a picture says."""

import base64
from xml.etree.ElementTree import fromstring

_SVG_URL = "data:image/svg+xml;base64,"


def nodes_of(svg):
    """Every node, with those of the pictures that it embeds."""
    for node in fromstring(svg).iter():
        yield node
        if node.get("href", "").startswith(_SVG_URL):
            yield from nodes_of(base64.b64decode(node.get("href").removeprefix(_SVG_URL)))


def svg_words(user):
    texts = (node for node in nodes_of(user.download("svg")) if node.tag.endswith("}text"))
    return " ".join("".join(text.itertext()) for text in texts)
