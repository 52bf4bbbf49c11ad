"""Finding out what an agent may call. Give it a maturity: STUDENT, INTERN, SUPERVISED or AUTONOMOUS."""

import sys

from impasto.client import Client

maturity = sys.argv[1] if len(sys.argv) > 1 else "INTERN"

with Client() as client:
    allowed = client.tools(maturity=maturity)["tools"]
    print(f"{maturity} may call {len(allowed)} of {client.tool_stats()['stats']['total_tools']} tools. For presenting:")
    for tool in client.tools(category="canvas", maturity=maturity)["tools"]:
        print(f"  {tool['name']}: {tool['description'].splitlines()[0]}")

    print('A search for "chart" finds:')
    for tool in client.search_tools("chart")["tools"]:
        print(f"  {tool['name']}, of complexity {tool['complexity']}, which takes {tool['maturity_required']}")
