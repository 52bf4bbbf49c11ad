"""Valid inputs to start from, which between them use most of each format."""

import json

from tests.support.drawings import PIPELINE, item
from tests.support.operations import data_url, png

MERMAID = [
    """---
title: Orders
config: {theme: dark}
---
flowchart LR
  %% a comment
  A[Start] -->|yes| B{"Is it #quot;ok#quot;?"} -. maybe .-> C((End)) & D[(Store)]
  subgraph S [Group]
    direction TB
    E@{ shape: cyl, label: "`**Bold**<br>text`" } ==> F>Flag]:::warm
    subgraph T
      G[/In/] o--o H{{Hex}}
    end
  end
  A e1@---> S; C <--> C
  classDef warm fill:#f96,stroke:#333,stroke-width:4px,font-size:20px
  class A,B warm
  style C fill:red,stroke-dasharray: 5 5
  linkStyle 0,1 stroke:#ff3,stroke-width:2px
  click A "page"
""",
    "mindmap\n  root((Plan))\n    One\n      ::icon(fa)\n      a[Two]\n    b)Three(\n    :::big\n      c{{Four}}\n",
]
MERMAID_PICTURES = [
    "sequenceDiagram\n  actor A as App\n  A->>+B: Hello\n  loop Daily\n  B-->>-A: Hi\n  end\n  Note over A,B: Done",
    'pie title Pets\n  "Dogs" : 38.5\n  "Cats" : 85',
    "stateDiagram-v2\n  [*] --> A\n  state A {\n  B --> C : go\n  }\n  A --> [*]",
    "classDiagram\n  A <|-- B : is\n  class A {\n  +int size\n  +run()\n  }",
    "erDiagram\n  A ||--o{ B : has\n  A {\n  string name PK\n  }",
]
LATEX = [
    r"\frac{a^2_i}{\sqrt[3]{b}} + \sum_{n=0}^{\infty} \left( \hat{x} \cdot \mathbb{R} \right) \text{if} \color{red}y",
    r"$$\begin{pmatrix} 1 & 2 \\ 3 & \binom{n}{k} \end{pmatrix} \hspace{2em} \overbrace{a+b}^{c} \operatorname{f}'$$",
    r"\begin{aligned} a &= \int_0^1\,x \\[4pt] &\le \big| \boxed{z} \end{aligned} \begin{array}{c|l} a & b \end{array}",
]
MARKDOWN = [
    """# Title *with* `code`

Some **bold**, ~~gone~~ and [a link](page "title")\\
![picture](x.png) <b>tag</b> &amp; 語

> Quoted
> 1. one
>    - [x] done

3. three

| a | b |
|:--|--:|
| 1 | `2` |

---
```python
def f(): return "x"
```
"""
]
SVG = [
    """<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="2cm" height="50%"
 viewBox="0 0 24 24" onload="alert(1)"><style>.a { fill: red; font-size: 2em } g > text { stroke: url(#p) }</style>
<script>alert(1)</script><defs><marker id="m"><path d="M0 0L4 2z"/></marker><linearGradient id="p"/></defs>
<g transform="rotate(9)" style="opacity:.5;font-size:120%">
<a href="javascript:alert(1)"><rect class="a" width="9" height="4"/></a>
<path d="M1 1c1 2 3 4 5 6a2 2 0 01 3 3z" marker-end="url(#m)"/><text x="1" font-size="3pt">A<tspan>b</tspan></text>
<use xlink:href="#m"/><foreignObject><p onclick="alert(1)">x</p></foreignObject></g></svg>"""
]
PATHS = ["M10 10h5v-5.5e1l.5.5C1,2,3,4,5,6S1 2 3 4Q1 2 3 4T5 6A5 5 30 0110 10Zm1 1 2 2"]
CSV = ['sep=;\nFull name;day;x\n"Mahé; ""Z""\nRio";13/02/2027;1\nUlm;2027-1-2T10:00;\nPau;13 Feb 27;\nGraz;1.2.27;\n']
EXCALIDRAW = json.loads(PIPELINE) | {
    "appState": {"viewBackgroundColor": "#fff"},
    "files": {"f": {"id": "f", "mimeType": "image/png", "dataURL": data_url(png())}},
}
EXCALIDRAW["elements"] += [
    item("frame", "frame", name="Frame", width=900, height=500),
    item("pen", "freedraw", points=[[0, 0], [4, 9], [8, 2]], pressures=[0.1, 0.5, 1], frameId="frame", strokeWidth=2),
    item("line", "line", points=[[0, 0], [9, 9], [0, 9], [0, 0]], roundness={"type": 2}, angle=1, groupIds=["g"]),
    item("photo", "image", fileId="f", scale=[-1, 1], opacity=50, index="a1", groupIds=["g"], locked=True),
    item("crop", "image", fileId="f", crop=dict(x=1, y=1, width=2, height=2, naturalWidth=4, naturalHeight=4)),  # noqa: C408
    item("words", "text", text="Free", fontSize=20, fontFamily=5, lineHeight=1.25, autoResize=False, link="page"),
    item("knee", "arrow", points=[[0, 0], [9, 0], [9, 9]], elbowed=True, endArrowhead="dot", strokeStyle="dashed"),
    item("rough", "diamond", roughness=2, seed=7, fillStyle="hachure", roundness={"type": 3, "value": 8}),
    item("site", "embeddable", link="page"),
]
KBRAND = {
    "name": "Acme",
    "colors": ["#123456", {"value": "red", "name": "Warm"}],
    "fonts": {"heading": "Inter", "body": {"family": "Serif", "source": "system"}},
    "logos": [
        {"id": "one", "name": "Logo", "variant": "mark", "src": data_url(png())},
        {"src": f"data:image/svg+xml,{SVG[0].replace('%', '%25')}"},
    ],
    "notes": "Be brief.",
}
