"""Checks on the methods that give data: readers and simulators."""

import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from fdagui.conformance.checking import Broken, Check, require
from fdagui.data import InputError
from fdagui.plugin.methods import Simulator
from fdagui.plugin.reader import Reader
from fdagui.plugin.task import Task


@Check
def extensions(reader: Reader) -> None:
    """Write `extensions = (".abc",)`: a tuple, in lower case, with the dots."""
    require(reader.extensions, "It lists no extension, so the Open dialog hides its files.")
    for extension in reader.extensions:
        require(re.fullmatch(r"\.[^A-Z\s]+", extension), f"'{extension}' is no extension.")


@Check
def damaged_files(reader: Reader) -> None:
    """Let `claims` answer for any bytes. In `read`, catch what parsing raises and raise InputError
    with the file's name and the cause."""
    contents = {"an empty": b"", "a damaged": np.random.default_rng(0).bytes(600)}
    with TemporaryDirectory() as folder:
        for what, content in contents.items():
            path = Path(folder, "sample" + "".join(reader.extensions[:1]))
            path.write_bytes(content)
            if reader.claims(path, content):
                with suppress(InputError):
                    reader.read(path, Task())
                    raise Broken(f"It finds curves in {what} file.")


@Check
def simulates(simulator: Simulator) -> None:
    """Draw every random number from `np.random.default_rng(seed)`, and return a Dataset of finite
    values with a column to predict."""
    data = simulator.simulate(0)
    require(len(data) and data.columns, "It gives no curves, or nothing to predict.")
    require(np.isfinite(data.curves.values).all(), "The curves hold NaN or infinity.")
    require(simulator.simulate(0).checksum == data.checksum, "One seed gives two data sets.")
    require(simulator.simulate(1).checksum != data.checksum, "Two seeds give the same data.")


READER_CHECKS = (extensions, damaged_files)
