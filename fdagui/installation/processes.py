"""Running this Python again, for work that must not disturb the program."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryFile

from fdagui.plugin.task import Monitor

_POLL_SECONDS = 0.1


def run_python(
    *arguments: str | Path, monitor: Monitor, seconds: float = float("inf")
) -> tuple[int, str]:
    """The exit status and all that it printed. Raises TimeoutError after `seconds`."""
    # -P: a file in the current folder must not stand in for a module.
    command = [sys.executable, "-I" if sys.flags.isolated else "-P", "-X", "utf8", *arguments]
    deadline = time.monotonic() + seconds
    with TemporaryFile() as output:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        try:
            while process.poll() is None:
                monitor.check()
                if time.monotonic() > deadline:
                    raise TimeoutError
                time.sleep(_POLL_SECONDS)
        finally:
            process.kill()
            process.wait()
        output.seek(0)
        return process.returncode, output.read().decode(errors="replace")
