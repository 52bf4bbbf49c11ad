"""Real NATS servers and a real PostgreSQL, apart from any Impasto node, that a test may kill."""

import json
import os
import secrets
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import psycopg

from impasto.embedded import nats_server
from impasto.embedded.children import Children
from impasto.embedded.folder import DataFolder
from impasto.embedded.postgres import start_postgres
from impasto.tether import tethered
from tests.support.server import eventually

_PARENT = ThreadPoolExecutor(1)
"""A tethered process dies with the thread that started it, so one lasting thread starts them all."""


class NatsCluster:
    """Servers that fsync before they acknowledge. Use it in a `with`, or call `start()` and `stop()`.

    IMPASTO_TEST_NATS_SERVER names another nats-server program. `config` is laid over each server's own.
    `through(source, target, port)` gives the loopback port to dial in the place of `port`, for a proxy that can cut
    the link. `target` is a server's index, and `source` another's, or whatever `url_for` was given.
    """

    def __init__(self, folder, size=3, *, through=None, config=None):
        self.folder, self.size, self.password = Path(folder), size, secrets.token_hex(12)
        self.program = os.environ.get("IMPASTO_TEST_NATS_SERVER") or nats_server.program()
        self.processes = [None] * size
        self._through, self._reserved = through, []
        self._http = httpx.Client(timeout=1, trust_env=False)
        self.ports, self.route_ports, self.monitor_ports = ([self._reserve() for _ in range(size)] for _ in range(3))
        self.folder.mkdir(parents=True, exist_ok=True)
        self.configs = [self._config(index) for index in range(size)]
        """Each is written out when its server starts."""
        for own in self.configs:
            for name, value in (config or {}).items():
                own[name] = own.get(name, {}) | value if isinstance(value, dict) else value
        self.url = self.url_for(None)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def url_for(self, client):
        """For `--nats`. With None, as in `url`, it goes through no proxy."""
        ports = self.ports if client is None else [self._port(client, *pair) for pair in enumerate(self.ports)]
        return ",".join(f"nats://impasto:{self.password}@127.0.0.1:{port}" for port in ports)

    def store_of(self, index):
        return self.folder / f"n{index}"

    def start(self, index=None):
        """One server, at once. Or all that are down, and then it waits until they can make streams."""
        for each in self._down() if index is None else [index]:
            config = {name: value for name, value in self.configs[each].items() if value is not None}
            (file := self.folder / f"n{each}.conf").write_text(json.dumps(config, indent=1))
            limited = nats_server.limited(self.store_of(each), self.program, "--config", str(file))
            command = tethered(limited, signal.SIGKILL)
            with (self.folder / f"n{each}.log").open("ab") as log:
                self.processes[each] = _PARENT.submit(subprocess.Popen, command, stdout=log, stderr=log).result()
        if index is None:
            eventually(lambda: all(self._ask(each, "healthz").get("status") == "ok" for each in range(self.size)), 60)
        return self

    def kill(self, index):
        self.processes[index].kill()
        self.processes[index].wait()

    def stop(self):
        for index in set(range(self.size)) - set(self._down()):
            self.kill(index)
        for reserved in self._reserved:
            reserved.close()
        self._http.close()

    def streams(self, index):
        """What one server says of each stream that it holds, by name."""
        accounts = self._ask(index, "jsz?streams=1&config=1").get("account_details", ())
        return {stream["name"]: stream for account in accounts for stream in account.get("stream_detail", ())}

    def leader(self, stream="IMPASTO"):
        """The index of the server that leads a stream. It waits for an election."""

        def claiming():
            about = ((index, self.streams(index).get(stream, {})) for index in range(self.size))
            return [index for index, found in about if found.get("cluster", {}).get("leader") == f"n{index}"]

        return eventually(lambda: len(found := claiming()) == 1 and found, 60)[0] if self.size > 1 else 0

    def _down(self):
        return [index for index, process in enumerate(self.processes) if not process or process.poll() is not None]

    def _ask(self, index, path):
        with suppress(httpx.TransportError):
            return self._http.get(f"http://127.0.0.1:{self.monitor_ports[index]}/{path}").json()
        return {}

    def _reserve(self):
        """Bound but not listening: a server may take the port, and nothing else does while that server is down."""
        self._reserved.append(reserved := socket.socket())
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        return reserved.getsockname()[1]

    def _port(self, source, target, port):
        return self._through(source, target, port) if self._through else port

    def _config(self, index):
        config = {
            "server_name": f"n{index}",
            "listen": f"127.0.0.1:{self.ports[index]}",
            "http": f"127.0.0.1:{self.monitor_ports[index]}",
            "authorization": {"user": "impasto", "password": self.password},
            "jetstream": {"store_dir": str(self.store_of(index)), "sync_interval": "always"},
        }
        if self.size > 1:
            others = [self._port(index, other, port) for other, port in enumerate(self.route_ports) if other != index]
            config["cluster"] = {
                "name": "impasto",
                "listen": f"127.0.0.1:{self.route_ports[index]}",
                "routes": [f"nats://127.0.0.1:{port}" for port in others],
            }
            if self._through:  # Or servers and clients would learn the real ports, and go round the proxies.
                config["cluster"] |= {"advertise": f"127.0.0.1:{self._reserve()}", "no_advertise": True}
        return config


class Postgres:
    """As a server runs its private one. `url` holds across `stop` and `start`. End it with `close`, or use `with`."""

    def __init__(self, folder):
        self._folder = DataFolder(Path(folder))
        self._folder.create()
        self._children = Children(self._folder)
        self.url = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.close()

    def start(self):
        if self.url is None:
            self.url = _PARENT.submit(start_postgres, self._children).result()
        for child in self._children.exited():
            _PARENT.submit(self._children.start, child).result()
        eventually(self._answers, 120)
        return self

    def stop(self):
        """Without a checkpoint, as in a crash."""
        if processes := self._processes():
            processes[0].send_signal(signal.SIGQUIT)
            self.resume()
            eventually(self._children.exited, 60)

    def pause(self):
        self._signal_all(signal.SIGSTOP)

    def resume(self):
        self._signal_all(signal.SIGCONT)

    def close(self):
        self.stop()
        self._children.stop()

    def _processes(self):
        run = self._folder.run()
        first = run and "postgres" in run.children and run.children["postgres"].find()
        return [first, *first.children()] if first else []

    def _signal_all(self, number):
        for _ in range(2):  # The first may have forked meanwhile.
            with suppress(psutil.NoSuchProcess):
                for process in self._processes():
                    with suppress(psutil.NoSuchProcess):
                        process.send_signal(number)

    def _answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url, connect_timeout=5):
            return True
        return False
