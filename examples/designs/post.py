"""A 1080 by 1350 post for an event. Its words are variables, so the next one takes one call. Needs a running server."""

from impasto.client import Canvas, Client

INK, MUTED, ACCENT, PAPER = "#2b1608", "#6b4226", "#b23c0b", "#fffaf2"
MARGIN, WIDTH = 88, 904


def build(client: Client) -> Canvas:
    design = client.canvas(client.create_workspace(name="Event post", width=1080, height=1350))

    def text(name, words, x, y, width=WIDTH, **look):
        look = {"text": words, "textSize": 32, "color": INK} | look
        return design.add_block(type="text", name=name, x=x, y=y, width=width, properties=look)

    with design.turn("Design the post"):
        design.set_canvas_background(type="image", wallpaper="dunes", noise=8)
        design.set_guides(vertical=[MARGIN, MARGIN + WIDTH], horizontal=[MARGIN, 1350 - MARGIN])
        values = {
            "headline": "Learn to see in desert light",
            "summary": "A dawn walk with a camera, for people who have never once turned the dial away from auto.",
            "when": "Saturday 14 March, 6:00",
            "where": "North gate, Great Dunes",
            "link": "example.com/dawn",
        }
        design.set_variables(variables=[{"name": name, "value": value} for name, value in values.items()])

        sun = {"shape": "ellipse", "color": "#fff6e3", "shadowBlur": 120, "shadowColor": "#ffffffcc"}
        design.add_block(type="shape", name="Sun", x=816, y=600, width=160, height=160, properties=sun)
        camera = {"icon": "FaCameraRetro", "iconColor": ACCENT}
        design.add_block(type="icon", name="Mark", x=MARGIN, y=MARGIN, width=40, properties=camera)
        text("Series", "FIELD WORKSHOPS", 148, MARGIN, 600, color=ACCENT, fontWeight=700, letterSpacing=4)
        serif = {"fontFamily": "Playfair Display", "fontWeight": 700, "lineHeight": 1.05, "letterSpacing": -3}
        headline = text("Headline", "{{headline}}", MARGIN, 200, textSize=136, **serif)
        text("Summary", "{{summary}}", MARGIN, headline.y + 328, 680, textSize=38, color=MUTED, lineHeight=1.4)

        card = {"shape": "rectangle", "color": PAPER, "cornerRadius": 32}
        shadow = {"shadowY": 24, "shadowBlur": 60, "shadowColor": "#4a1a0566"}
        design.add_block(type="shape", name="Card", x=MARGIN, y=990, width=WIDTH, height=272, properties=card | shadow)
        for row, (icon, name) in enumerate((("FaCalendarDay", "when"), ("FaLocationDot", "where"), ("FaLink", "link"))):
            y, look = 1038 + 68 * row, {"icon": icon, "iconColor": ACCENT}
            design.add_block(type="icon", name=f"Icon for {name}", x=136, y=y + 4, width=32, properties=look)
            text(name.title(), f"{{{{{name}}}}}", 192, y, 520, fontWeight=600)
        code = {"text": "https://{{link}}", "foregroundColor": INK, "backgroundColor": PAPER}
        design.add_block(type="qr", name="Sign-up code", x=744, y=1014, width=224, properties=code)
    return design


if __name__ == "__main__":
    with Client() as client:
        print(build(client).export_image(file_name="post").path)
