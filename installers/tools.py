"""The programs that the build runs, and where it keeps what they fetch."""

import os
import shutil
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
CACHE = Path(os.environ.get("FDAGUI_BUILD_CACHE", Path.home() / ".cache" / "fdagui-build"))
PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check")

_SOURCES = {
    "micromamba": "the package manager of conda-forge",
    "makensis": "NSIS 3; on Debian, apt-get install nsis",
    "wine": "apt-get install wine wine64",
    "Xvfb": "apt-get install xvfb",
    "x86_64-w64-mingw32-ld": "apt-get install binutils-mingw-w64-x86-64",
}
_STARTED = time.monotonic()


def say(step: str) -> None:
    print(f"{time.monotonic() - _STARTED:4.0f} s  {step}", flush=True)


def require(*programs: str) -> None:
    if missing := [f"  {name}: {_SOURCES[name]}" for name in programs if not shutil.which(name)]:
        sys.exit("\n".join(["Install these programs, then try again:", *missing]))


def run(*command: str | Path) -> str:
    """The command's output. If it fails, so does the build, showing all that it said."""
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        sys.exit(f"This failed: {' '.join(map(str, command))}\n{done.stdout}{done.stderr}")
    return done.stdout


@cache
def uv() -> Path:
    """It resolves for another platform, where pip would apply this machine's markers."""
    folder = CACHE / "uv"
    if not folder.exists():
        run(*PIP, "install", "--target", folder, "uv")
    _share_pip_index()
    return next(folder.glob("*/uv.exe" if os.name == "nt" else "bin/uv"))


def _share_pip_index() -> None:
    """Points uv at the index that pip is set to use. The environment's setting is listed first."""
    for line in run(*PIP, "config", "list").splitlines():
        name, _, value = line.partition("=")
        if name.endswith(".index-url"):
            os.environ.setdefault("UV_DEFAULT_INDEX", value.strip("'"))
