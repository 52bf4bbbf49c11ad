"""Animations to test with, and GSAP to compare them with."""

import json
import subprocess
from pathlib import Path

from impasto.canvas.animation.eases import EASES
from impasto.canvas.geometry import path_fields
from impasto.canvas.scene import Scene
from impasto.canvas.schema import ELEMENTS, ROOTS, SETTINGS, SETTINGS_ID

ALL_EASES = [*EASES, "back.out(3)", "back.inOut(0.5)", "elastic.out(1.5,0.4)", "elastic.in(0.5)", "steps(4)"]
ALL_EASES += ["elastic.inOut(2,0.2)"]
TOOLS = [
    f"studio_{name}"
    for name in [
        "add_animation",
        "add_keyframe",
        "delete_animation",
        "frame",
        "inspect",
        "look",
        "seek",
        "select",
        "set_style",
        "set_text",
        "transform",
        "update_animation",
    ]
]

_GSAP = """
const { gsap } = require("gsap/dist/gsap");
const { timelines, times } = JSON.parse(require("fs").readFileSync(0));
const sample = (tweens) => {
  const [target, timeline] = [{ x: 0, opacity: 1, color: "rgb(31,36,48)" }, gsap.timeline({ paused: true })];
  for (const { method, position, duration, ease, properties, fromProperties, keyframes } of tweens) {
    const stops = keyframes.map((key) => [`${key.percentage}%`, { ...key.properties, ease: key.ease ?? ease }]);
    const vars = stops.length
      ? { duration, ease: "none", keyframes: { ...Object.fromEntries(stops), "100%": properties, easeEach: ease } }
      : { duration, ease, ...properties };
    timeline[method](target, ...(method === "fromTo" ? [fromProperties] : []), vars, position);
  }
  return times.map((time) => (timeline.seek(time), { ...target, _gsap: undefined }));
};
process.stdout.write(JSON.stringify(timelines.map(sample)), () => process.exit());
"""


def animate(element, method="to", **fields):
    return {"op": "add_animation", "element": element, "method": method, **fields}


def headline(text="Ship it", **fields):
    where = {"x": 360, "y": 440, "width": 1200, "align": "center", "fontSize": 160}
    return {"op": "add", "id": "headline", "kind": "text", "name": "Headline", "text": text, **where, **fields}


def played_by_gsap(timelines, times):
    """For each list of stored animations, the x, opacity and color of their target at each time."""
    given = json.dumps({"timelines": timelines, "times": times})
    web = Path(__file__).parents[2] / "services/web"
    done = subprocess.run(["node", "-e", _GSAP], input=given, cwd=web, capture_output=True, text=True, check=True)
    return json.loads(done.stdout)


def scene_of(user):
    """The canvas as the server's own code reads it."""
    exported = user.export()
    records = {root: {record["id"]: record for record in exported.get(root, ())} for root in ROOTS if root != SETTINGS}
    for element in records[ELEMENTS].values():
        element |= path_fields(element["points"]) if "points" in element else {}
    return Scene(exported["revision"], records | {SETTINGS: {SETTINGS_ID: exported["settings"]}})
