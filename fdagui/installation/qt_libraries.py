"""The system libraries that Qt needs on Linux. bootstrap.py runs this file by itself too."""

import ctypes
import sys

# Debian's packages, each with a library that shows whether it is there.
_LIBRARIES = {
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


def missing_packages() -> list[str]:
    missing = []
    for package, library in _LIBRARIES.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    return missing


def advice_on_libraries() -> str:
    if sys.platform == "linux" and (missing := missing_packages()):
        return f"On Debian or Ubuntu, run: sudo apt-get install {' '.join(missing)}"
    return "Installing fdagui again may help."
