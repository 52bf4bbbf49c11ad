"""Rewrite the font catalogue from data/api-response.json of the npm package google-font-metadata.

Usage: font_catalogue.py API_RESPONSE_JSON
"""

import json
import sys
from pathlib import Path

TARGET = Path(__file__).resolve().parent.parent / "services/impasto/render/font_catalogue.tsv"
KINDS = {"sans-serif": "sans", "monospace": "mono"}


def row(family: dict[str, list[str]]) -> str:
    """Its name, kind, upright and italic weights in hundreds, and scripts."""
    weights: dict[bool, str] = {False: "", True: ""}
    for variant in family["variants"]:
        weights["italic" in variant] += variant[0] if variant[0].isdigit() else "4"
    kind = str(family["category"])
    scripts = " ".join(name for name in family["subsets"] if not name.endswith("-ext"))
    return "\t".join((str(family["family"]), KINDS.get(kind, kind), weights[False], weights[True], scripts)) + "\n"


if __name__ == "__main__":
    TARGET.write_text("".join(map(row, json.loads(Path(sys.argv[1]).read_text()))))
