"""The wheel is the whole product."""

import subprocess
import sys
import zipfile
from pathlib import Path

from tests.support.operations import box, picture

ROOT = Path(__file__).parents[2]


def test_the_wheel_holds_the_client_and_fonts_and_runs_away_from_the_checkout(own_server, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    index = tmp_path / "site" / "impasto" / "static" / "app" / "index.html"
    index.write_text(index.read_text() + "<!-- from the wheel -->")

    server = own_server(environment={"PYTHONPATH": str(tmp_path / "site")})
    page = server.http.get(server.url).text
    assert "from the wheel" in page
    script = page.split('src="')[1].split('"')[0]
    assert [server.http.get(server.url + path).status_code for path in (script, "/fonts/Inter-Regular.ttf")] == [
        200,
        200,
    ]
    canvas = server.owner.create()
    canvas.edit(box("a", text="Label", stroke="none"))
    assert len(picture(canvas.call("get_canvas_snapshot")).getcolors()) > 1
