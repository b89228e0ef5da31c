"""Starts fdagui from an icon, where there is no terminal to show what went wrong.

Until the program is loaded this uses only the standard library, so it can report a broken install.
"""

import sys
import traceback
from pathlib import Path

from fdagui.installation import alerts


def main() -> int:
    # A command, as a scheduled task would run it, must not wait for someone to press OK.
    alerts.in_dialogs = all(Path(word).suffix or Path(word).exists() for word in sys.argv[1:2])
    try:
        from fdagui.cli import main as run

        return run()
    except Exception as fault:
        where = "".join(traceback.format_tb(fault.__traceback__, limit=-3))
        alerts.alert(
            f"fdagui cannot start. Installing it again may help.\n\n"
            f"{type(fault).__name__}: {fault}\n\n{where}"
        )
        return 1


if __name__ == "__main__":
    sys.exit(main())
