"""A 16:9 slide. The screenshots in its window and its phone are designs too. Needs a running server."""

from impasto.client import Canvas, Client

TEXT, MUTED, ACCENT = "#f8fafc", "#b4bdd3", "#a5b4fc"
MARGIN = 120
POINTS = [
    ("FaBolt", "Live", "Every order shows within a second."),
    ("FaMobileScreen", "Everywhere", "The same figures on any screen."),
    ("FaBell", "Calm", "One alert, and only when it matters."),
]
SALES = [38, 52, 45, 66, 60, 82, 100]


def screenshot(client: Client, name: str, width: int, height: int, top: int) -> str:
    """A sales chart, as a data: URL."""
    screen = client.canvas(client.create_workspace(name=name, width=width, height=height))
    screen.set_canvas_background(type="color", color="#f8fafc")
    screen.add_block(
        type="text", x=56, y=top, properties={"text": "Sales this week", "textSize": 36, "color": "#556074"}
    )
    screen.add_block(type="text", x=56, y=top + 48, properties={"text": "$48,210", "textSize": 104, "fontWeight": 800})
    step, room = (width - 88) / len(SALES), min(height - top - 300, 720)
    for day, share in enumerate(SALES):
        look = {"shape": "rectangle", "cornerRadius": 14, "color": "#4f46e5" if share == 100 else "#c7d2fe"}
        tall = round(room * share / 100)
        place = {"x": round(56 + day * step), "y": height - 64 - tall, "width": round(step - 24), "height": tall}
        screen.add_block(type="shape", properties=look, **place)
    return f"data:image/png;base64,{screen.export_image(destination='return')['image']}"


def build(client: Client) -> Canvas:
    desktop, mobile = screenshot(client, "Desktop", 1200, 800, 56), screenshot(client, "Mobile", 600, 1230, 150)
    design = client.canvas(client.create_workspace(name="Product slide", width=1920, height=1080))

    def text(words, x, y, width, **look):
        return design.add_block(type="text", x=x, y=y, width=width, properties={"text": words, "color": TEXT} | look)

    with design.turn("Design the slide"):
        design.set_canvas_background(type="image", wallpaper="orbit", noise=6)
        large = {"textSize": 96, "fontWeight": 800, "lineHeight": 1.06, "letterSpacing": -3}
        headline = text("Know your week\nby Monday", MARGIN, 184, 820, **large)
        y = headline.y + headline.height
        stroke = {"path": "M4 22C80 6 220 2 368 12", "strokeColor": ACCENT, "strokeWidth": 8}
        design.add_block(type="drawing", name="Underline", x=252, y=y + 12, width=372, height=28, properties=stroke)
        for row, (icon, title, line) in enumerate(POINTS):
            top = y + 128 + row * 144
            tile = {"icon": icon, "iconColor": ACCENT, "backgroundColor": "#a5b4fc24", "borderRadius": 24}
            design.add_block(type="icon", name=f"{title} icon", x=MARGIN, y=top, width=96, properties=tile)
            text(title, MARGIN + 128, top + 2, 600, textSize=38, fontWeight=700)
            text(line, MARGIN + 128, top + 54, 600, textSize=30, color=MUTED)

        shadow = {"shadowY": 32, "shadowBlur": 80, "shadowColor": "#03021aa6"}
        window = {"src": desktop, "url": "example.com/sales", "borderRadius": 16} | shadow
        design.add_block(type="window", name="Desktop", x=968, y=184, width=720, height=520, properties=window)
        phone = {"src": mobile, "device_model": "iPhone 14 Pro"} | shadow
        design.add_block(type="phone_mockup", name="Mobile", x=1480, y=300, width=320, properties=phone)
    return design


if __name__ == "__main__":
    with Client() as client:
        print(build(client).export_image(file_name="slide").path)
