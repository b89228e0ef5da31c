"""Start fdagui with nothing but Python: the first run makes an environment and installs it there.

python bootstrap.py [ARGUMENT...]         the same as `fdagui ARGUMENT...`
python bootstrap.py test [ARGUMENT...]    run the tests; arguments go to pytest
"""

# Lets an old Python get as far as the message about its age.
from __future__ import annotations

import hashlib
import importlib.util
import os
import runpy
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from typing import NoReturn

OLDEST_PYTHON = (3, 11)
ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv" if os.access(ROOT, os.W_OK) else Path.home() / ".fdagui-venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
STAMP = ENVIRONMENT / "installed.txt"
LOG = ENVIRONMENT / "install.log"
# How pip's lines begin, and what is shown for each.
PROGRESS = {
    "Collecting ": "Fetching packages",
    "Building wheels": "Building",
    "Installing collected": "Unpacking them",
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
    libraries = runpy.run_path(str(ROOT / "fdagui" / "installation" / "qt_libraries.py"))
    missing: list[str] = libraries["missing_packages"]()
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
        # Its errors still show, on standard error.
        if subprocess.call([*command, "-qq"], stdout=subprocess.DEVNULL, env=quiet) == 0:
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
    # An older release with a wheel beats the newest one's source, which may need a compiler.
    wheels = ["--prefer-binary", "--only-binary=numba,llvmlite"]
    if run_logged([*pip, "install", *wheels, "--editable", f".{extras}"]):
        say("\n".join(LOG.read_text(encoding="utf-8").splitlines()[-15:]))
        if sysconfig.get_platform() == "win-arm64":
            say("Some libraries are not made for this ARM Python. Use the installer or x64 Python.")
        sys.exit(f"The installation failed; the whole log is {LOG}. Run this again to carry on.")
    link_checkout()
    LOG.unlink()
    STAMP.write_text(project + extras)
    say("  Compiling the methods")
    # If this fails, each is compiled at its first use.
    subprocess.run([str(PYTHON), "-m", "fdagui.running.warm_up"], cwd=ROOT, capture_output=True)


def run_logged(command: list[str]) -> int:
    """Shows a line for each stage, and a dot for each package."""
    environment = {**os.environ, "PYTHONIOENCODING": "utf-8", "PYTHONUNBUFFERED": "1"}
    process = subprocess.Popen(
        command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    stages = dict(PROGRESS)
    say("  Preparing", end="")
    with process, LOG.open("w", encoding="utf-8") as log:
        for output in process.stdout or ():
            line = output.decode(errors="replace").rstrip()
            print(line, file=log, flush=True)
            for start in filter(line.startswith, PROGRESS):
                say(f"\n  {stages.pop(start)} " if start in stages else ".", end="")
    say("")
    return process.returncode


def link_checkout() -> None:
    """On Windows, Python 3.11 reads these UTF-8 paths in its code page. ASCII suits both."""
    for link in ENVIRONMENT.glob("Lib/site-packages/*fdagui.pth"):
        folders = link.read_text(encoding="utf-8")
        if not folders.isascii():
            link.write_text(f"import sys; sys.path += {folders.splitlines()!a}\n")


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


def say(message: str, end: str = "\n") -> None:
    """On standard error: standard output is the command's own, and may be JSON."""
    print(message, end=end, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
