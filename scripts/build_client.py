"""Build the web client and copy the fonts into the Python package. Also the wheel's build hook."""

import hashlib
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parent.parent
WEB = ROOT / "services" / "web"


def run_if_changed(command: list[str], inputs: list[Path], stamp: Path) -> None:
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(inputs))).hexdigest()
    if not stamp.exists() or stamp.read_text() != digest:
        subprocess.run(command, cwd=WEB, check=True, stdout=2)
        stamp.write_text(digest)


def build_client() -> None:
    if shutil.which("npm") is None:
        raise SystemExit("Building Impasto's web client takes Node 20.19 or later, with npm.")
    install = ["npm", "ci", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error"]
    run_if_changed(install, [WEB / "package-lock.json"], WEB / "node_modules" / ".installed")
    sources = [path for pattern in ("*", "src/**/*", "scripts/*") for path in WEB.glob(pattern) if path.is_file()]
    run_if_changed(["npm", "run", "--silent", "build"], sources, ROOT / "services" / "impasto" / "static" / ".built")


class ClientBuildHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build_client()


if __name__ == "__main__":
    build_client()
