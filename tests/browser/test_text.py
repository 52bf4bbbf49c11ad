"""The server measures, wraps and draws as Chromium does."""

import io
import re

import pytest
from PIL import Image, ImageChops, ImageFilter

from impasto.canvas.drawing import Font
from impasto.render.typesetting import typeset
from tests.support.lettering import SAMPLES
from tests.support.operations import box, picture
from tests.support.sampler import add, sampler

SIZE = 18

LAY_OUT = """async (label, cases) => {
  const copy = document.body.appendChild(label.cloneNode(true));
  const [text, range, results] = [copy.firstChild.firstChild, new Range(), []];
  for (const width of cases) {
    Object.assign(copy.style, { position: "fixed", minWidth: 0, width: width ? `${width}px` : "max-content" });
    copy.getBoundingClientRect();
    await document.fonts.ready;
    const [whole, lines] = [copy.getBoundingClientRect(), []];
    for (const { segment, index } of new Intl.Segmenter().segment(text.data.trimEnd())) {
      range.setStart(text, index);
      range.setEnd(text, index + segment.length);
      const { top, height } = [...range.getClientRects()].at(-1);
      const line = Math.floor((top + height / 2 - whole.top) / parseFloat(getComputedStyle(copy).lineHeight));
      lines[line] = (lines[line] ?? "") + segment;
    }
    results.push([whole.width, lines]);
  }
  copy.remove();
  return results;
}"""


def letters(lines):
    return [re.sub(r"[\s\xad-]", "", line) for line in lines]


def test_widths_are_within_2_percent_and_lines_break_alike_in_every_script(canvas, open_tab):
    fonts = [Font("sans", SIZE, False), Font("sans", SIZE, True), Font("mono", SIZE, False)]
    cases = [(text, font) for font in fonts for text in (*SAMPLES.values(), "订单服务 API 网关")]
    canvas.edit(
        *(
            add("text", 0, 25 * n, id=f"t{n}", text=text, fontSize=SIZE, fontFamily=font.family, bold=font.bold)
            for n, (text, font) in enumerate(cases)
        )
    )
    tab, widths = open_tab(canvas), range(99, 420, 29)
    for n, (text, font) in enumerate(cases):
        (natural, _), *wrapped = tab.element(f"t{n}").locator(".label").evaluate(LAY_OUT, [None, *widths])
        assert typeset(text, font, None).width == pytest.approx(natural, rel=0.02), (text, font)
        for width, (_, lines) in zip(widths, wrapped, strict=True):
            assert letters(typeset(text, font, width).lines) == letters(lines), (width, font)


def test_a_tab_fetches_only_the_fonts_that_its_text_needs_and_their_arrival_changes_nothing(canvas, open_tab):
    canvas.edit(box("a", text="Orders, заказы → 12"))
    tab = open_tab(canvas)

    def fallbacks():
        tab.element("a").bounding_box()
        faces = tab.page.evaluate("async () => [...(await document.fonts.ready)].map((f) => [f.family, f.status])")
        return {family.strip('"').split()[-1] for family, status in faces if "Noto" in family and status != "unloaded"}

    needed = set()
    assert fallbacks() == needed
    for text, font in (
        ("שלום", "Hebrew"),
        ("✅ 🚀", "Emoji"),
        ("직접 直接", "KR"),
        ("直接です。", "JP"),
        ("直接", "SC"),
    ):
        revision = canvas.edit({"op": "update", "id": "a", "text": text})["revision"]
        tab.element("a").get_by_text(text, exact=True).wait_for()
        needed.add(font)
        assert fallbacks() == needed
        assert canvas.revision() == revision


def differing(one, other):
    """How many pixels differ plainly, once a shift of a pixel is blurred away."""
    blurred = [image.convert("RGB").filter(ImageFilter.GaussianBlur(2)) for image in (one, other)]
    return max(sum(band.histogram()[70:]) for band in ImageChops.difference(*blurred).split())


def test_the_png_is_what_a_browser_without_our_fonts_makes_of_the_svg(canvas, chromium):
    canvas.edit(*sampler(), *(add("text", 0, 700 + 30 * n, text=text) for n, text in enumerate(SAMPLES.values())))
    png = picture(canvas.call("get_canvas_snapshot"))
    with chromium.new_context(viewport={"width": png.width, "height": png.height}, offline=True) as context:
        page = context.new_page()
        svg = canvas.request("GET", f"/api/canvases/{canvas.id}/export.svg").text
        page.set_content(f'<body style="margin: 0">{svg}')
        seen = Image.open(io.BytesIO(page.screenshot()))
    assert differing(png, seen) < 10 < differing(png, Image.new("RGB", png.size, "white"))
