"""compose.yaml, with what only a container has replaced by what this machine has."""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

HERE = Path(__file__).parent
_VARIABLE = re.compile(r"\$\{(\w+)[^}]*\}")


@dataclass
class Service:
    name: str
    image: str
    """Without its tag. `impasto` for one that is built here."""
    tag: str
    command: list[str]
    environment: dict[str, str]


class Topology:
    """Each `SERVICE:PORT` becomes a loopback port, counted up from `first_port`, and each volume a folder."""

    def __init__(self, settings: dict[str, str], folder: Path, first_port: int) -> None:
        self._settings, self._folder = settings, folder
        self._described = yaml.safe_load((HERE / "compose.yaml").read_text())["services"]
        self._address = re.compile(rf"\b({'|'.join(self._described)}):(\d{{4}})\b")
        # Sorted, so that a node's gRPC port stays the one after its HTTP port.
        addresses = sorted(set(self._address.findall(str(self._described))))
        self.ports = {f"{name}:{port}": first_port + index for index, (name, port) in enumerate(addresses)}

    def services(self) -> list[Service]:
        return [self._service(name) for name in self._described]

    def first_port_of(self, service: Service) -> int:
        return next(port for address, port in self.ports.items() if address.startswith(f"{service.name}:"))

    def _service(self, name: str) -> Service:
        described = self._described[name]
        mounts = (volume.split(":")[:2] for volume in described["volumes"])
        paths = {
            inside: HERE / source if source.startswith(".") else self._folder / source for source, inside in mounts
        }

        def local(text: str) -> str:
            text = self._address.sub(lambda found: f"127.0.0.1:{self.ports[found[0]]}", text)
            return str(paths.get(text) or _VARIABLE.sub(lambda found: self._settings[found[1]], text))

        image, _, tag = described.get("image", "impasto").partition(":")
        environment = {key: local(value) for key, value in described["environment"].items()}
        command = described.get("entrypoint", []) + described["command"]
        return Service(name, image, tag, list(map(local, command)), environment)
