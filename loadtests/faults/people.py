"""The Yjs clients, which run in Node."""

import json
import subprocess
import threading
from pathlib import Path
from queue import Queue
from typing import Any

from impasto.canvas.schema import ROOTS
from loadtests.faults.agents import PATIENCE_SECONDS
from loadtests.faults.ledger import Ledger, Write
from tests.support.server import Server


class People:
    def __init__(self, ledger: Ledger, nodes: list[Server], token: str, canvases: list[str], seed: int) -> None:
        self._ledger = ledger
        self._answers: Queue[list[dict[str, Any]]] = Queue()
        self.have_saved = threading.Event()
        files = [str(node.path / "connection.json") for node in nodes]
        options = {"seed": seed, "nodes": files, "token": token, "canvases": canvases, "roots": list(ROOTS)}
        command = ["node", Path(__file__).with_suffix(".mjs"), json.dumps(options)]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        threading.Thread(target=self._listen, daemon=True).start()

    def documents(self) -> list[dict[str, Any]]:
        """Each client's kind, canvas and records. They edit no more."""
        print(file=self._process.stdin, flush=True)
        return self._answers.get(timeout=PATIENCE_SECONDS)

    def close(self) -> None:
        self._process.kill()
        self._process.wait()

    def _listen(self) -> None:
        for line in self._process.stdout:
            match json.loads(line):
                case {"mark": mark, "canvas": canvas, "element": element}:
                    self._ledger.add(Write(mark, canvas, "held", element))
                case {"stored": mark}:
                    self._ledger.acknowledge(self._ledger.writes[mark])
                    self.have_saved.set()
                case {"documents": documents}:
                    self._answers.put(documents)
                case {"problem": problem}:
                    self._ledger.problems.append(f"a Yjs client is {problem}")
        self._ledger.problems.append("the Yjs clients have crashed")
