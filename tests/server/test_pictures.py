"""Snapshots and exports: what they show, their options and their limits."""

import io
import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import psutil
import pytest
from PIL import Image, ImageStat
from pypdf import PdfReader

from tests.support.lettering import SAMPLES
from tests.support.operations import box, connect, data_url, picture, png, update
from tests.support.sampler import add, quarters
from tests.support.server import cli, eventually

RED, LIME, BLUE, YELLOW, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0), (255, 255, 255)


def exported(user, file_format, **query):
    return Image.open(io.BytesIO(user.download(file_format, **query)))


def svg_image(marks, **fields):
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{marks}</svg>'
    return add("image", 0, 0, src=data_url(svg.encode(), "image/svg+xml"), **fields)


@pytest.fixture
def deck(canvas):
    """A red box on the first page. On the second, a yellow board with a blue box, and a lime box beside it."""
    canvas.edit(
        box("a", text="First page", fill="red", width=336, height=136),
        {"op": "add_page", "id": "two"},
        {"op": "add_board", "id": "card", "page": "two", "x": 1000, "y": 0, "width": 300, "height": 200},
        {"op": "update_board", "id": "card", "fill": "yellow"},
        box("b", 1100, 50, page="two", text="Second page", fill="blue"),
        box("c", 0, 0, page="two", fill="lime"),
    )
    return canvas


def test_a_snapshot_shows_a_page_a_board_or_a_region(deck):
    def look(**arguments):
        shown = picture(deck.call("get_canvas_snapshot", **arguments))
        return shown.size, {color for _, color in shown.getcolors(10**6)} & {RED, LIME, BLUE, YELLOW}

    assert look() == ((400, 200), {RED})
    assert look(page="two", maxSize=682) == ((682, 132), {LIME, BLUE, YELLOW})
    assert look(board="card") == ((300, 200), {BLUE, YELLOW})
    assert look(page="two", board="primary")[1] == {LIME}
    assert look(page="two", region={"x": 1010, "y": 10, "width": 50, "height": 30}) == ((50, 30), {YELLOW})
    assert deck.attempt("get_canvas_snapshot", board="cart")["near"] == ["card"]
    assert "is on page" in deck.attempt("get_canvas_snapshot", board="card", page="page1")["reason"]


def test_specks_leave_about_the_colour_that_their_elements_would(canvas):
    looks = [{"fill": "#ffc9c9"}, {"fill": "none", "strokeWidth": 8}, {"fill": "blue", "opacity": 0.5}]
    canvas.edit(*(box(f"b{n}", n % 20 * 150, n // 20 * 90, text="A label", **looks[n % 3]) for n in range(200)))
    near, far = (ImageStat.Stat(picture(canvas.call("get_canvas_snapshot", maxSize=side))).mean for side in (900, 140))
    assert far == pytest.approx(near, abs=6)
    assert min(near) < 220


def test_an_export_takes_a_scale_a_size_and_transparency(server, deck):
    assert exported(deck, "png", scale=2.5).size == (1000, 500)
    assert exported(deck, "jpg", scale=4, maxSize=100).size == (100, 50)
    assert exported(deck, "png").getpixel((2, 2)) == WHITE
    deck.edit(update("a", opacity=0.5))
    clear = exported(deck, "png", transparent=True)
    assert clear.getpixel((2, 2))[3] == 0
    assert clear.getpixel((50, 50)) in ((*RED, 127), (*RED, 128))
    url = deck.call("export_canvas", format="svg", board="card", scale=2, transparent=True)["url"]
    svg = deck.request("GET", url.removeprefix(server.url)).text
    assert [ElementTree.fromstring(svg).get(name) for name in ("width", "height")] == ["600", "400"]
    assert ("#0000ff" in svg, "#ffff00" in svg) == (True, False)


def test_an_export_that_cannot_be_made_says_why(canvas):
    canvas.edit(box("a", width=20_000, height=100))
    assert exported(canvas, "png").width == 8000
    for file_format, query, words in (
        ("png", {"scale": 2}, "largest scale"),
        ("pdf", {"scale": 1}, "largest scale"),
        ("png", {"scale": 0}, "scale"),
        ("png", {"scale": "nan"}, "scale"),
        ("png", {"scale": "big"}, "scale"),
        ("png", {"maxSize": 10**6}, "maxSize"),
        ("jpeg", {"transparent": True}, "cannot be transparent"),
        ("svg", {"board": "nowhere"}, "no board"),
    ):
        answer = canvas.try_download(file_format, **query).json()
        assert answer["kind"] == "invalid"
        assert words in answer["reason"] + answer["hint"]


def test_a_pdf_has_every_page_with_real_text(deck):
    def pages(**query):
        return PdfReader(io.BytesIO(deck.download("pdf", **query))).pages

    assert [page.extract_text().split()[-2:] for page in pages()] == [["First", "page"], ["Second", "page"]]
    [card] = pages(board="card", scale=2)
    assert (card.mediabox.width, card.mediabox.height) == (600, 400)
    deck.edit(*(add("text", 0, 300 + 40 * number, text=text) for number, text in enumerate(SAMPLES.values())))
    [page] = pages(page="page1")
    text = page.extract_text()
    assert all(word in text for word in ("naïve", "заказов", "订单服务", "データベース", "게이트웨이를", "🚀"))


def test_a_pdf_keeps_the_words_of_diagrams_and_the_look_of_an_svg_image(canvas):
    diagrams = [
        add("diagram", 0, 400 * n, text=f"sequenceDiagram\nA->>B: {word}") for n, word in ((1, "ping"), (2, "pong"))
    ]
    canvas.edit(*diagrams, svg_image('<text y="60" font-size="80" fill="red">HH</text>'))
    [page] = PdfReader(io.BytesIO(canvas.download("pdf"))).pages
    assert {"ping", "pong"} <= set(page.extract_text().split())
    assert (*RED, 255) in {color for _, color in page.images[0].image.getcolors(10**6)}
    ids = [node.get("id") for node in ElementTree.fromstring(canvas.download("svg")).iterfind(".//*[@id]")]
    assert len(ids) == len(set(ids))


def test_a_picture_holds_the_whole_of_an_arrows_label(canvas):
    canvas.edit(
        box("a", width=10), box("b", 0, 300, width=10), connect("c", "a", "b", text="订单服务" * 3, fontSize=40)
    )
    assert canvas.call("get_canvas_snapshot")["region"]["width"] > 12 * 40


def test_an_image_shows_only_its_crop(canvas):
    canvas.edit(add("image", 0, 0, id="i", src=quarters(), width=100, height=100, crop=[0.25, 0.5, 0.75, 0.5]))
    region = {"x": 0, "y": 0, "width": 100, "height": 120}
    shown = picture(canvas.call("get_canvas_snapshot", region=region))
    assert [shown.getpixel(point) for point in ((28, 5), (38, 95), (50, 110))] == [BLUE, YELLOW, WHITE]
    crop = json.loads(canvas.download("excalidraw"))["elements"][0]["crop"]
    assert crop == {"x": 50, "y": 100, "width": 150, "height": 100, "naturalWidth": 200, "naturalHeight": 200}
    assert canvas.try_edit(update("i", crop=[0, 0, 2, 1]))["code"] == "INVALID_FIELD"


def test_no_svg_or_label_reads_a_file_or_fetches_anything(canvas, tmp_path):
    (secret := tmp_path / "secret.png").write_bytes(png("red"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/a.png"
        links = "".join(f'<image href="{link}" width="99" height="99"/>' for link in (secret, secret.as_uri(), url))
        label = f'"/><image href="{url}"/> #image("{secret}") #read("{secret}")'
        canvas.edit(svg_image(f'<rect width="99" height="99" fill="blue"/>{links}'), add("text", 0, 400, text=label))
        assert {color for _, color in exported(canvas, "png").getcolors(10**6)} & {RED, BLUE} == {BLUE}
        [page] = PdfReader(io.BytesIO(canvas.download("pdf"))).pages
        assert ("#read(" in page.extract_text(), len(page.images)) == (True, 0)
        links = [node.get("href", "#") for node in ElementTree.fromstring(canvas.download("svg")).iter()]
        assert all(re.match("#|data:image/", link) for link in links)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_odd_sizes_and_an_svg_that_cannot_be_drawn_leave_the_rest_of_the_picture(canvas):
    canvas.edit(
        box("vast", -4e8, 150, width=9e8, height=9e8, fill="red", strokeStyle="dotted"),
        box("none", 0, 0, width=0, height=0, text="ab\n\n \xad"),
        add("image", 0, 0, src=quarters(), crop=[1, 1, 0, 0]),
        svg_image('<text y="30" font-family="Inter">ok <tspan font-family="Noto Color Emoji">👍🏽</tspan></text>'),
    )
    shown = picture(canvas.call("get_canvas_snapshot", region={"x": 0, "y": 0, "width": 300, "height": 200}))
    assert [shown.getpixel((250, y)) for y in (100, 190)] == [WHITE, RED]


def test_edits_and_other_pictures_go_on_while_a_worker_hangs_and_then_dies(server, canvas):
    slow = server.owner.create()
    blurs = '<feMorphology radius="40"/>' * 500
    slow.edit(svg_image(f'<filter id="f">{blurs}</filter><rect width="99" height="99" filter="url(#f)"/>', width=1500))

    def busy_worker():
        children = psutil.Process((server.holder or server).process.pid).children()
        workers = [child for child in children if "process.py" in " ".join(child.cmdline())]
        return next((worker for worker in workers if worker.cpu_percent(0.5) > 5), None)

    with ThreadPoolExecutor(1) as pool:
        hanging = pool.submit(slow.attempt, "get_canvas_snapshot")
        worker = eventually(busy_worker)
        slow.edit(box("meanwhile"))
        canvas.edit(box("a", fill="red"))
        assert picture(canvas.call("get_canvas_snapshot")).getpixel((60, 60)) == RED
        assert not hanging.done()
        worker.kill()
        assert hanging.result()["code"] == "WORKER_FAILED"


def test_the_export_command_finds_a_canvas_by_id_link_or_name(server, tmp_path):
    canvas = server.owner.create("Quarterly Plan")
    canvas.edit(box("a", text="Plan", width=136, height=136))
    for number, name in enumerate((canvas.id, canvas.link, "quarterly plan")):
        file = tmp_path / f"{number}.PNG"
        assert cli(server.path, "export", name, file, "--scale", 2, "--transparent").returncode == 0
        with Image.open(file) as saved:
            assert (saved.size, saved.mode) == ((400, 400), "RGBA")
    for name, file, words in ((canvas.id, "plan.bmp", "formats are"), ("No such plan", "plan.pdf", "no canvas")):
        result = cli(server.path, "export", name, tmp_path / file)
        assert (result.returncode, words in result.stderr, (tmp_path / file).exists()) == (1, True, False)
