"""Start fdagui with nothing but Python: the first run makes an environment and installs it there.

python bootstrap.py [ARGUMENT...]         the same as `fdagui ARGUMENT...`
python bootstrap.py test [ARGUMENT...]    run the tests; arguments go to pytest
"""

# Lets an old Python get as far as the message about its age.
from __future__ import annotations

import ctypes
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from typing import NoReturn

OLDEST_PYTHON = (3, 11)
ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv" if os.access(ROOT, os.W_OK) else Path.home() / ".fdagui-venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
STAMP = ENVIRONMENT / "installed.txt"

# Debian's packages, each with a library that shows whether it is there.
QT_LIBRARIES = {
    "libdbus-1-3": "libdbus-1.so.3",
    "libegl1": "libEGL.so.1",
    "libfontconfig1": "libfontconfig.so.1",
    "libgl1": "libGL.so.1",
    "libglib2.0-0": "libglib-2.0.so.0",
    "libxcb-cursor0": "libxcb-cursor.so.0",
    "libxcb-icccm4": "libxcb-icccm.so.4",
    "libxcb-keysyms1": "libxcb-keysyms.so.1",
    "libxcb-shape0": "libxcb-shape.so.0",
    "libxcb-xkb1": "libxcb-xkb.so.1",
    "libxkbcommon-x11-0": "libxkbcommon-x11.so.0",
}


def main(arguments: list[str]) -> NoReturn:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"fdagui needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    testing = arguments[:1] == ["test"]
    if sys.platform == "linux" and shutil.which("apt-get"):
        needs_qt = testing or opens_window(arguments)
        require_from_debian(missing_for_venv() + (missing_for_qt() if needs_qt else []))
    install("[test]" if testing else "")
    if testing:
        os.chdir(ROOT)
        become([str(PYTHON), "-m", "pytest", "-n", str(cores()), *arguments[1:]])
    become([str(PROGRAMS / "fdagui"), *arguments])


def opens_window(arguments: list[str]) -> bool:
    """With no arguments, or with files; anything else is a command or an option."""
    if not arguments:
        return True
    commands = {path.stem.replace("_", "-") for path in (ROOT / "fdagui" / "cli").glob("*.py")}
    return arguments[0] not in commands and Path(arguments[0]).exists()


def missing_for_venv() -> list[str]:
    """Debian leaves ensurepip out of its Python."""
    if STAMP.exists() or importlib.util.find_spec("ensurepip"):
        return []
    return ["python{}.{}-venv".format(*sys.version_info)]


def missing_for_qt() -> list[str]:
    missing = []
    for package, library in QT_LIBRARIES.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    if not any(Path("/usr/share/fonts").rglob("*.[ot]tf")):
        missing.append("fonts-dejavu-core")
    return missing


def require_from_debian(packages: list[str]) -> None:
    """Root installs them; anyone else is told the command."""
    if not packages:
        return
    command = ["apt-get", "install", "-y", "--no-install-recommends", *packages]
    if sys.platform == "linux" and os.geteuid() == 0:
        say(f"Installing system packages: {' '.join(packages)}")
        quiet = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        subprocess.call(["apt-get", "update", "-qq"], stdout=sys.stderr)
        if subprocess.call([*command, "-qq"], stdout=sys.stderr, env=quiet) == 0:
            return
    advice = f"sudo apt-get update && sudo {' '.join(command)}"
    sys.exit(f"Some system packages are missing. Run this, then try again:\n  {advice}")


def install(extras: str) -> None:
    """Does nothing if the last install finished, in this folder, for this pyproject.toml."""
    project = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if PYTHON.exists() and STAMP.exists() and STAMP.read_text().startswith(project + extras):
        return
    say(f"Installing fdagui in {ENVIRONMENT}. This takes a few minutes, once.")
    STAMP.unlink(missing_ok=True)
    pip = [str(PYTHON), "-m", "pip", "--disable-pip-version-check"]
    if not PYTHON.exists() or subprocess.run([*pip, "--version"], capture_output=True).returncode:
        venv.create(ENVIRONMENT, clear=not PYTHON.exists(), symlinks=os.name != "nt", with_pip=True)
    if subprocess.call([*pip, "install", "--editable", f".{extras}"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; the reason is above. Run this again to carry on.")
    STAMP.write_text(project + extras)


def cores() -> int:
    """Those that this process may use. Beyond a few, starting workers costs more than it saves."""
    if sys.platform == "linux":
        return min(len(os.sched_getaffinity(0)), 8)
    return min(os.cpu_count() or 1, 8)


def become(command: list[str]) -> NoReturn:
    """Hand over to the command, so that it gets the signals and sets the exit status."""
    if sys.platform == "win32":
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def say(message: str) -> None:
    """On standard error: standard output is the command's own, and may be JSON."""
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
