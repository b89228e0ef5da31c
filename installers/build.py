"""Build the offline installer for Windows, in dist/.

Linux and macOS need none: there, `fdagui add-to-menu` makes the menu entry or the launcher.
"""

import argparse
import shutil
import tomllib
from pathlib import Path

from payload import assemble
from tools import CACHE, HERE, ROOT, require, run, say


def build_windows(quick: bool = False) -> Path:
    """Return the installer."""
    require("micromamba", "makensis")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    installer = ROOT / "dist" / f"fdagui-{project['version']}-windows-x64.exe"
    installer.parent.mkdir(exist_ok=True)
    work = CACHE / "build"
    shutil.rmtree(work, ignore_errors=True)
    payload = work / "payload"
    assemble(payload)
    size = sum(file.stat().st_size for file in payload.rglob("*") if file.is_file())
    (work / "remove.nsh").write_text(removal_script(payload), encoding="utf-8")

    say("Packing the installer")
    settings = {
        "VERSION": project["version"],
        "WORK": work,
        "OUTPUT": installer,
        "KILOBYTES": size // 1024,
        "COMPRESSION": "SetCompress off" if quick else "SetCompressor /SOLID lzma",
    }
    defines = [f"-D{name}={value}" for name, value in settings.items()]
    run("makensis", "-V2", "-WX", "-INPUTCHARSET", "UTF8", *defines, HERE / "windows/fdagui.nsi")
    say(f"{installer}: {installer.stat().st_size / 1e6:.0f} MB, holding {size / 1e6:.0f} MB")
    return installer


def removal_script(payload: Path) -> str:
    """Names every file, so that whatever else a user has put in these folders stays."""
    lines = []
    # In reverse order, a folder comes after all that it holds.
    for path in sorted(payload.rglob("*"), reverse=True):
        name = "\\".join(path.relative_to(payload).parts).replace("$", "$$")
        if path.is_dir():
            lines += [f'RMDir /r "$INSTDIR\\{name}\\__pycache__"', f'RMDir "$INSTDIR\\{name}"']
        else:
            lines.append(f'Delete "$INSTDIR\\{name}"')
    return "\n".join(lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("platform", choices=["windows"])
    parser.add_argument("--quick", action="store_true", help="skip the slow compression")
    build_windows(parser.parse_args().quick)
