"""Damaged files give data or a clear refusal, in bounded time and memory."""

import os
import random
import struct
import tracemalloc

import numpy as np
import pytest

from fdagui import InputError
from fdagui.plugin import Task
from fdagui_builtin.readers import fdagui_methods

READERS = {reader.id: reader for reader in fdagui_methods()}
ROUNDS = int(os.environ.get("FDAGUI_FUZZ_ROUNDS", "25"))
"""For each seed file. Raise it for a longer search."""
SCRAPS = [
    *(
        b",",
        b";",
        b"\t",
        b"\n",
        b"\r",
        b" ",
        b'"',
        b"\0",
        b"-",
        b".",
        b"e999",
        b"NA",
        b"inf",
        b"\xff",
    ),
    *(b"id", b"time", b"1/2/26", b"10:00", b"9" * 30, b",,,,,,", b"##END=", b"s99999999", b"%"),
]
EXTREMES = [struct.pack("<I", n) for n in (0, 1, 2**31 - 1, 2**32 - 1, 0x7FC00000, 0x7F800000)]


def damaged(raw, rng, binary):
    raw = bytearray(raw)
    for _ in range(rng.choice([1, 1, 2, 6])):
        at = rng.randrange(min(len(raw), 700) if rng.random() < 0.5 else len(raw)) if raw else 0
        way = rng.randrange(6)
        if way == 0:
            del raw[at:]
        elif binary:
            raw[at - at % 4 : at - at % 4 + 4] = rng.choice([*EXTREMES, rng.randbytes(4)])
        elif way == 1:
            del raw[at : at + rng.choice([1, 5, 60])]
        elif way == 2:
            lines = raw.splitlines(keepends=True) or [b""]
            raw = bytearray(b"".join(rng.choices(lines, k=rng.choice([1, 2, 3, len(lines)]))))
        elif way == 3:
            raw = raw.replace(rng.choice(SCRAPS), rng.choice(SCRAPS), rng.choice([1, 50]))
        else:
            raw[at : at + rng.randrange(3)] = rng.choice(SCRAPS)
    return bytes(raw)


def fuzz(id, seeds, folder, binary=False, options=({},)):
    refused = 0
    for seed in seeds:
        rng = random.Random(seed.name)
        for round in range(ROUNDS):
            (path := folder / seed.name).write_bytes(damaged(seed.read_bytes(), rng, binary))
            if watched := round % 5 == 1 or (binary and round):
                tracemalloc.start()
            try:
                data = READERS[id](**rng.choice(options)).read(path, Task())
            except InputError:
                refused += 1
                continue
            finally:
                peak = tracemalloc.get_traced_memory()[1] if watched else 0
                tracemalloc.stop()
                assert peak < 50_000_000
            assert len(data.curves) == len(data.ids) > 0
            assert all(len(column) == len(data) for column in data.columns.values())
            assert not np.isinf(data.curves.values).any()
            x = data.curve(0)[0]
            assert np.isfinite(x).all() and (np.diff(x) > 0).all()
    assert 0 < refused < len(seeds) * ROUNDS


@pytest.mark.filterwarnings("error")
def test_tables(files, tmp_path):
    seeds = sorted((files / "tables").glob("*.csv")) + sorted((files / "tables").rglob("007.*"))
    seeds += sorted((files / "exports").glob("03*.*")) + sorted((files / "rules").glob("bare*"))
    layouts = [{"layout": layout} for layout in ("rows", "columns", "pairs", "long", "channels")]
    stated = [
        {"header_row": 0},
        {"header_row": 3},
        {"last_row": 2},
        {"x_column": "B"},
        {"id_column": "C"},
        {"value_columns": "B:D"},
        {"layout": "plates"},
        {"first_row": 4, "last_row": 9},
        {"section": 2},
        {"blocks": "alone"},
        {"label_columns": "B"},
    ]
    fuzz("table", seeds, tmp_path, options=[{}] * 12 + layouts + stated)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("id", "names"),
    [
        ("jcamp", ["dupinc1.jdx", "fixinc4.jdx", "SPECFILE.DX", "blckpac1.jdx"]),
        ("spc", ["s_xy.spc", "m_evenz.spc", "m_ordz.spc", "DOERNER.spc"]),
        ("spa", ["spectre.SPA"]),
        ("wdf", ["single-spectrum_undefined-type.wdf", "depth.wdf"]),
    ],
)
def test_instrument_files(shared, tmp_path, id, names):
    seeds = [shared / "instruments" / id / name for name in names]
    fuzz(id, seeds, tmp_path, binary=id != "jcamp")
