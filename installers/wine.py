"""A scratch Windows, under Wine 8 and a virtual screen, with what Wine lacks filled in."""

import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tools import require, run

USER = "Zoë Müller"
_LINKER = "x86_64-w64-mingw32-ld"


class Wine:
    def __init__(self, prefix: Path, display: str) -> None:
        self.drive = prefix / "drive_c"
        self.home = self.drive / "users" / USER
        # A lab PC has no network, and none of this machine's settings for pip or Python.
        kept = {name: os.environ[name] for name in ("PATH", "HOME")}
        self.environment = kept | {
            "DISPLAY": display,
            "LC_ALL": "C.UTF-8",
            "PIP_NO_INDEX": "1",
            "USER": USER,
            "WINEDEBUG": "-all",
            "WINEPREFIX": str(prefix),
            # Wine's own C library lacks functions that numpy calls.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe,winemenubuilder.exe=;ucrtbase=n,b",
        }

    def path(self, path: Path) -> str:
        """The name that Windows programs know it by."""
        inside = path.is_relative_to(self.drive)
        parts = path.relative_to(self.drive).parts if inside else path.parts[1:]
        return "\\".join(["C:" if inside else "Z:", *parts])

    def run(
        self,
        *command: str | Path,
        folder: Path | None = None,
        status: int | None = 0,
        echo: bool = False,
        seconds: float | None = 900,
    ) -> tuple[int, str]:
        """The exit status, which must be `status` if that is given, and the output."""
        words = [self.path(word) if isinstance(word, Path) else word for word in command]
        # Python needs pipes here, and Wine's services hold them open after it has ended.
        process = subprocess.Popen(
            ["wine", *words],
            cwd=folder,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        lines: list[str] = []

        def read() -> None:
            for line in process.stdout or ():
                lines.append(line.decode("cp1252", "replace"))
                if echo:
                    print(lines[-1].rstrip(), flush=True)

        reader = threading.Thread(target=read, daemon=True)
        reader.start()
        process.wait(seconds)
        reader.join(1)
        if status not in (None, process.returncode):
            sys.exit(f"{' '.join(words)} ended with {process.returncode}:\n{''.join(lines)}")
        return process.returncode, "".join(lines)

    def server(self, option: str) -> None:
        """Acts on this prefix's server alone."""
        subprocess.run(["wineserver", option], env=self.environment)

    def _prepare(self) -> None:
        self.run("wineboot", "--init")
        self.run("winecfg", "-v", "win10")
        # Wine links Documents and the like to the real home folder.
        for link in self.home.iterdir():
            if link.is_symlink():
                link.unlink()
                link.mkdir()
        # Libraries written in Rust take their random numbers from this one.
        exports = self.drive / "exports.def"
        exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
        empty = self.drive / "empty.o"
        run("x86_64-w64-mingw32-as", "-o", empty, os.devnull)
        library = self.drive / "windows" / "system32" / "bcryptprimitives.dll"
        run(_LINKER, "--shared", "-e", "0", "-o", library, empty, exports)


@contextmanager
def fresh_windows(prefix: Path) -> Iterator[Wine]:
    require("wine", "Xvfb", _LINKER)
    shutil.rmtree(prefix, ignore_errors=True)
    prefix.mkdir(parents=True)
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        assert screen.stdout
        wine = Wine(prefix, f":{screen.stdout.readline().strip()}")
        try:
            wine.server("--persistent")
            wine._prepare()
            yield wine
        finally:
            wine.server("--kill")
            screen.terminate()
