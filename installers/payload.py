"""What the Windows installer holds: CPython, the packages, their notices and the command."""

import io
import json
import re
import shutil
import sys
import zipfile
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from tools import CACHE, HERE, PIP, ROOT, run, say, uv

PYTHON = "3.11"
"""Later versions call a function that Wine 8 lacks, so they could not be checked."""
CPYTHON = CACHE / f"cpython-{PYTHON}"
_FOR_WINDOWS = (
    "--python-platform=x86_64-pc-windows-msvc", f"--python-version={PYTHON}",
    f"--python={sys.executable}", "--only-binary=:all:",
)  # fmt: skip

# Lists of what to drop, not of what to keep, so that a new dependency arrives whole.
_UNUSED_IN_CPYTHON = (
    "*.pdb", "*.pyc", "*/test/*", "DLLs/_test*", "DLLs/_tkinter.pyd", "Lib/ensurepip/*",
    "Lib/idlelib/*", "Lib/lib2to3/*", "Lib/tkinter/*", "Lib/turtledemo/*", "Scripts/*", "Tools/*",
    "bin/*", "etc/*", "include/*", "lib/*", "libs/*", "share/*",
)  # fmt: skip
_UNUSED_QT = (
    "Concurrent", "DBus", "Designer", "Help", "Labs", "Network", "Qml", "Quick", "Sql", "UiTools",
)  # fmt: skip
_UNUSED_IN_PACKAGES = (
    "bin", "Scripts", ".lock", "*.dist-info/direct_url.json",
    "**/tests", "**/*.lib", "**/*.dll.a", "**/*.pxd", "**/*.pyx", "scipy/**/*.pyi",
    "matplotlib/mpl-data/sample_data", "pyqtgraph/examples", "sklearn/datasets/images/*.jpg",
    "qtawesome/fonts/[!m]*", "qtawesome/fonts/materialdesignicons5*",
    # Python has newer copies of Microsoft's libraries, and whichever loads first serves everyone.
    *(f"{qt}/*140*.dll" for qt in ("PySide6", "shiboken6")),
    "PIL/_avif*.pyd", "PySide6/*.exe", "PySide6/*.pyi", "PySide6/opengl32sw.dll",
    "PySide6/pyside6qml*",
    *(f"PySide6/Qt*{name}*" for name in _UNUSED_QT),
    *(f"PySide6/{name}" for name in (
        "doc", "glue", "include", "lib", "metatypes", "qml", "resources", "scripts", "translations",
        "typesystems",
    )),
    *(f"PySide6/plugins/{name}" for name in (
        "designer", "generic", "networkinformation", "platforminputcontexts", "qml*", "sqldrivers",
        "tls", "imageformats/qpdf.dll",
    )),
)  # fmt: skip


def assemble(payload: Path) -> None:
    home = payload / "python"
    packages = home / "Lib" / "site-packages"
    say(f"Fetching CPython {PYTHON}")
    _copy_cpython(home)
    say("Fetching the packages")
    wheels = payload.parent / "wheel"
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", wheels, ROOT)
    install_packages(packages, [*pinned_packages(), *map(str, wheels.iterdir())])
    _prune(packages)
    shutil.copytree(HERE / "windows" / "licences", home / "licences", dirs_exist_ok=True)
    shutil.copy(HERE / "windows" / "configure.py", home)
    shutil.copy(HERE / "windows" / "fdagui.ico", payload)
    _write_command(payload / "bin" / "fdagui.exe", packages)


def pinned_packages(*extras: str) -> list[str]:
    """What pyproject.toml needs on Windows, as name==version."""
    sources = ROOT / "pyproject.toml", HERE / "windows" / "requirements.txt"
    options = ["--no-annotate", "--no-header"]
    options += [f"--extra={extra}" for extra in extras]
    return run(uv(), "pip", "compile", *sources, *_FOR_WINDOWS, *options).split()


def install_packages(folder: Path, requirements: Iterable[str]) -> None:
    options = "--no-deps", "--cache-dir", CACHE / "packages"
    run(uv(), "pip", "install", "--target", folder, *_FOR_WINDOWS, *options, *requirements)


def _copy_cpython(home: Path) -> None:
    """conda-forge's build, which runs from any folder, with the notice of each of its parts."""
    if not (CPYTHON / "python.exe").exists():
        channel = "--override-channels", "--channel", "conda-forge"
        create = "micromamba", "create", "--yes", "--prefix", CPYTHON, "--platform", "win-64"
        run(*create, *channel, f"python={PYTHON}")
    for record in sorted((CPYTHON / "conda-meta").glob("*.json")):
        package = json.loads(record.read_text(encoding="utf-8"))
        if package["name"] == "tk":
            continue
        places = {name: place for name in package["files"] if (place := _place(name))}
        for name, place in places.items():
            (home / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CPYTHON / name, home / place)
        if places:
            notices = Path(package["extracted_package_dir"]) / "info" / "licenses"
            folder = home / "licences" / f"{package['name']} {package['version']}"
            if notices.is_dir():
                shutil.copytree(notices, folder)
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "About.txt").write_text(f"Licence: {package['license']}\n", encoding="utf-8")


def _place(name: str) -> str | None:
    """Where a file of CPython's goes, if anywhere."""
    if name.startswith("Library/"):
        # Beside the modules that load them, these are found with no change to PATH.
        library = Path(name).name
        needed = name == f"Library/bin/{library}" and library.endswith(".dll")
        return f"DLLs/{library}" if needed and not (CPYTHON / library).exists() else None
    return None if any(fnmatch(name, pattern) for pattern in _UNUSED_IN_CPYTHON) else name


def _prune(packages: Path) -> None:
    dropped = re.compile(rf"\bQt(?:{'|'.join(_UNUSED_QT)})\w*")
    for source in packages.glob("fdagui*/**/*.py"):
        if found := dropped.search(source.read_text(encoding="utf-8")):
            sys.exit(f"{source.name} uses {found[0]}: take it off the list in {__file__}.")
    for pattern in _UNUSED_IN_PACKAGES:
        for path in list(packages.glob(pattern)):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)


def _write_command(command: Path, packages: Path) -> None:
    """The launcher that pip would make, but with a relative path to Python.

    -I keeps out the packages and settings of any other Python on the PC.
    """
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.writestr("__main__.py", "from fdagui.cli import main\nraise SystemExit(main())\n")
    launcher = (packages / "pip" / "_vendor" / "distlib" / "t64.exe").read_bytes()
    command.parent.mkdir()
    first_line = b"#!<launcher_dir>\\..\\python\\python.exe -I\n"
    command.write_bytes(launcher + first_line + script.getvalue())
