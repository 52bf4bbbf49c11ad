"""Installing conda-forge's PostgreSQL once for this user. Run as a module, so the server never loads the installer."""

import asyncio
import fcntl
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

from impasto.canvas.refusal import failed

MAJOR_VERSION = 18
_DONE = ".complete"


def installed_programs(package: str = "postgresql", version: str = str(MAJOR_VERSION)) -> Path:
    """`just cluster` installs its proxy in the same way."""
    prefix = user_cache_path("impasto", ensure_exists=True) / f"{package}-{version}"
    if not (prefix / _DONE).exists():
        with prefix.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (prefix / _DONE).exists():
                _run_installer(prefix, f"{package} {version}")
    return prefix / "bin"


def _run_installer(prefix: Path, release: str) -> None:
    print(f"Installing {release} from conda-forge into {prefix}. This happens once.", file=sys.stderr)
    command = [sys.executable, "-P", "-m", __name__, str(prefix), release]
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        hint = "The first start needs the network. To use a PostgreSQL of your own, pass --postgres URL."
        raise failed("NO_POSTGRES", f"{release} could not be installed.", hint)
    (prefix / _DONE).touch()


async def _install(prefix: Path, release: str) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], [f"{release}.*"], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(
        records, prefix, cache_dir=prefix.with_name("packages"), show_progress=True, execute_link_scripts=False
    )


if __name__ == "__main__":
    try:
        asyncio.run(_install(Path(sys.argv[1]), sys.argv[2]))
    except Exception as error:
        sys.exit(str(error))
