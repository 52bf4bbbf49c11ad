"""A 1600 by 900 card with a snippet of code. Needs a running server."""

from impasto.client import Canvas, Client

CODE = """\
from impasto.client import Client

design = Client().canvas("weekly-post")

# One design, and a picture for each city
for city in ["Lisbon", "Osaka", "Nairobi"]:
    design.set_variables(
        variables=[{"name": "city", "value": city}]
    )
    design.export_image(file_name=city, scale=2)
"""


def build(client: Client) -> Canvas:
    design = client.canvas(client.create_workspace(name="Code card", width=1600, height=900))
    with design.turn("Design the card"):
        colors = ["#17124a", "#6d28d9", "#be185d", "#0369a1"]
        design.set_canvas_background(type="dynamic", dynamic={"style": "mesh", "colors": colors, "seed": 12}, noise=8)
        look = {"lang": "python", "theme": "nightOwl", "wintitle": "posts.py", "linenumbers": True, "fontSize": 28}
        shadow = {"borderRadius": 24, "shadowY": 32, "shadowBlur": 80, "shadowColor": "#05021fb3"}
        design.add_block(type="code", name="Code", y=200, width=1120, properties={"code": CODE} | look | shadow)
        headline = {"text": "Ten posts from one design", "textSize": 64, "fontWeight": 800, "letterSpacing": -1.5}
        title = design.add_block(type="text", name="Headline", x=0, y=80, properties=headline | {"color": "#ffffff"})
        design.align_blocks(ids=[title.id], alignment="center")
    return design


if __name__ == "__main__":
    with Client() as client:
        print(build(client).export_image(file_name="code-card").path)
