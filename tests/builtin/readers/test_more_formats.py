"""Recordings, archives of series, R and MATLAB data and further spectra, from files made here."""

import gzip
import json
import random
import struct
import tracemalloc
import warnings
import zlib

import numpy as np
import pytest
from scipy.io import savemat

import fdagui
from fdagui import InputError
from fdagui.plugin import Ambiguous, Task
from fdagui_builtin.readers import fdagui_methods

X = np.linspace(400, 690, 30)
VALUES = np.sin(X / 90 + np.array([[0], [2], [0.5], [3], [1]])).astype(np.float32).astype(float)


def r_item(value, **attributes):
    """R's serialization of a list, of text, or of numbers."""

    def text(word):
        return struct.pack(">ii", 0x8009, len(word.encode())) + word.encode()

    if isinstance(value, np.ndarray):
        kind, numbers = (14, ">f8") if value.dtype.kind == "f" else (13, ">i4")
        body = value.astype(numbers).tobytes("F")
        attributes |= {"dim": r_item(np.array(value.shape))} if value.ndim > 1 else {}
    elif isinstance(value[0], str):
        kind, body = 16, b"".join(map(text, value))
    else:
        kind, body = 19, b"".join(value)
    for name, own in attributes.items():
        body += struct.pack(">ii", 0x402, 1) + text(name.replace("_", ".").strip(".")) + own
    head = struct.pack(">ii", kind | 0x200 * bool(attributes), np.size(value))
    return head + body + R_NULL * bool(attributes)


R_NULL = struct.pack(">i", 254)


def r_frame(**columns):
    rows = r_item([f"s{row}" for row in range(5)])
    kind = r_item(["data.frame"])
    frame = r_item([*columns.values()], names=r_item([*columns]), class_=kind, row_names=rows)
    return b"X\n" + struct.pack(">iii", 2, 0, 0) + frame


def rds():
    names = r_item([R_NULL, r_item([f"{x:g} nm" for x in X])])
    return r_frame(
        fat=r_item(np.array([1.5, 2, np.nan, 4, 5])),
        kind=r_item(np.array([1, 2, -(2**31), 2, 1]), levels=r_item(["Öl", "wax"])),
        NIR=r_item(VALUES, dimnames=names),
    )


def asd():
    header = bytearray(b"as7".ljust(484, b"\0"))
    struct.pack_into("<B4xffB4xH", header, 186, 1, 400, 10, 2, 30)
    reference = struct.pack("<h16xH", -1, 2) + b"ok" + np.full(30, 4.0).tobytes()
    return bytes(header) + (4 * VALUES[0]).tobytes() + reference


def sp():
    members = {
        35698: struct.pack("<dd", 690, 400),
        35701: struct.pack("<I", 30),
        35703: b"\2\0nm",
        35704: b"\1\0A",
        35708: struct.pack("<I", 240) + VALUES[0, ::-1].tobytes(),
    }
    body = b"".join(struct.pack("<HI2x", n, len(own) + 2) + own for n, own in members.items())
    return b"PEPE".ljust(44, b"\0") + struct.pack("<HI", 120, len(body)) + body


def spg():
    directory, body = b"", b""
    for member, values in enumerate(VALUES):
        axes = struct.pack("<4xIB3xB3xff", 30, 3, 17, 400, 690)
        for kind, own in {2: axes, 107: b"s%d\0" % member, 3: values.astype("<f4").data}.items():
            directory += struct.pack("<HIIH4x", kind, 600 + len(body), len(bytes(own)), member)
            body += own
    head = b"Spectral Data File".ljust(294, b"\0") + struct.pack("<H8x", 15)
    return (head + directory).ljust(600, b"\0") + body


def xrdml():
    return (
        '<xrdMeasurements xmlns="http://www.xrdml.com/XRDMeasurement/2.1"><scan><dataPoints>'
        '<positions axis="Phi" unit="deg"><commonPosition>0</commonPosition></positions>'
        '<positions axis="2Theta" unit="deg"><startPosition>400</startPosition>'
        "<endPosition>690</endPosition></positions>"
        f"<beamAttenuationFactors>{'2 ' * 30}</beamAttenuationFactors>"
        f"<counts>{' '.join(map(str, VALUES[0] / 2))}</counts>"
        "</dataPoints></scan></xrdMeasurements>"
    ).encode()


def asp():
    return "\n".join(map(str, [30, 690, 400, 1, 2, 4, *VALUES[0, ::-1]])).encode()


def arff():
    header = "".join(f"@attribute 'at {x:g}' numeric\n" for x in X)
    rows = "".join(f"{','.join(map(str, row))},1.5,'a, b'\n" for row in VALUES)
    return (
        f"@relation r\n{header}@attribute fat real\n@attribute k {{'a, b'}}\n@data\n{rows}".encode()
    )


def ts():
    rows = (",".join(f"({x},{y})" for x, y in zip(X, row, strict=True)) for row in VALUES)
    return ("@timeStamps true\n@classLabel true a\n@data\n" + ":a\n".join([*rows, ""])).encode()


def trc():
    header = "PathFileType\t4\nUnits\nmm\nFrame#\tTime\tHEEL\t\t\n\t\tX1\tY1\tZ1\n\n"
    rows = ("\t".join(map(str, [1, x, *own])) for x, own in zip(X, VALUES[:3].T, strict=True))
    return (header + "\n".join(rows)).encode()


MADE = {
    "a.rds": (rds, 5), "a.asd": (asd, 1), "a.sp": (sp, 1), "a.spg": (spg, 5),
    "a.xrdml": (xrdml, 1), "a.asp": (asp, 1), "a.arff": (arff, 5), "a.ts": (ts, 5),
    "a.trc": (trc, 3),
}  # fmt: skip


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (path := tmp_path / name).write_bytes(content)
        return fdagui.read(path, **options)

    return read


@pytest.mark.parametrize("name", MADE)
def test_each_format_gives_its_values(name, read):
    make, curves = MADE[name]
    data = read(name, make())
    np.testing.assert_allclose(data.x, X)
    np.testing.assert_allclose(data.values, VALUES[:curves])


@pytest.mark.parametrize("name", MADE)
def test_damage_gives_data_or_a_refusal(name, tmp_path):
    reader = next(kind for kind in fdagui_methods() if name[1:] in kind.extensions)()
    sound, rng, refused = MADE[name][0](), random.Random(name), 0
    scraps = [
        b"\xff" * 4,
        b"\0" * 4,
        b"\x7f\xff\xff\xff",
        b"\0\0\0\xee",
        b"1e99",
        b",:'\n",
        b"nan ",
    ]
    for round in range(40):
        raw = bytearray(sound)
        for _ in range(rng.choice([1, 1, 4])):
            at = rng.randrange(len(raw))
            raw[at : at + 4] = rng.choice([*scraps, rng.randbytes(4)])
        (path := tmp_path / name).write_bytes(raw[: rng.randrange(len(raw))] if round < 8 else raw)
        tracemalloc.start()
        try:
            data = reader.read(path, Task())
        except InputError:
            refused += 1
            continue
        finally:
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            assert peak < 80_000_000
        assert len(data.curves) == len(data.ids) > 0
        assert all(len(column) == len(data) for column in data.columns.values())
        assert not np.isinf(data.curves.values).any() and (np.diff(data.curve(0)[0]) > 0).all()
    assert refused


def test_r_data_frame_with_a_matrix_column(read):
    data = read("a.rds", gzip.compress(rds()))
    assert (data.ids[4], data.curves.axes.x_label) == ("s4", "wavelength (nm)")
    assert data.columns["kind"].tolist() == ["Öl", "wax", "", "wax", "Öl"]
    np.testing.assert_array_equal(data.columns["fat"], [1.5, 2, np.nan, 4, 5])


def test_plain_r_data_frame_is_a_table(read):
    columns = {f"X{x:g}": r_item(own) for x, own in zip(X, VALUES.T, strict=True)}
    data = read("a.rds", r_frame(group=r_item(list("ababa")), **columns))
    np.testing.assert_array_equal(data.x, X)
    np.testing.assert_array_equal(data.values, VALUES)
    assert data.columns["group"].tolist() == list("ababa")


def test_series_keep_their_lengths_channels_and_gaps(read):
    data = read("a.ts", b"@targetLabel true\n@data\n1,2,3,4:5,?,7,8:0.5\n1,3,2:4,6,5:2\n")
    expected = [[[1, 2, 3, 4], [5, np.nan, 7, 8]], [[1, 3, 2, np.nan], [4, 6, 5, np.nan]]]
    np.testing.assert_array_equal(data.curves.values, expected)
    assert data.columns["target"].tolist() == [0.5, 2]


def test_arff_annotations_and_sparse_rows(read):
    data = read("a.arff", arff() + b"{1 7, 30 2}\n")
    assert data.values[5, :3].tolist() == [0, 7, 0]
    assert data.columns["fat"].tolist() == [1.5] * 5 + [2]
    assert set(data.columns["k"]) == {"a, b"}


def test_matlab_struct_array_of_unequal_trials(tmp_path):
    trials = np.zeros((1, 4), dtype=[(name, "O") for name in ("name", "speed", "time", "force")])
    for row in range(4):
        trials[0, row] = f"t{row}", row / 2, X[: 20 + row] / 100, VALUES[row, : 20 + row]
    savemat(path := tmp_path / "a.mat", {"S": trials})
    data = fdagui.read(path)
    assert (data.ids[3], data.columns["S.speed"][3]) == ("t3", 1.5)
    np.testing.assert_array_equal(data.x, X[:23] / 100)
    assert np.isfinite(data.values).sum(axis=1).tolist() == [20, 21, 22, 23]


def test_matlab_73(tmp_path):
    import h5py

    with h5py.File(path := tmp_path / "a.mat", "w", userblock_size=512) as file:
        for name, array in {"X": VALUES, "wl": X[None], "note": np.zeros((1, 6))}.items():
            file[name] = array.T
            file[name].attrs["MATLAB_class"] = np.bytes_("double")
        file["note"].attrs["MATLAB_object_decode"] = 3
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    data = fdagui.read(path)
    np.testing.assert_array_equal(data.values, VALUES)
    np.testing.assert_array_equal(data.x, X)
    assert "not plain arrays: note" in data.notes[0]


def test_what_unpacks_beyond_reason_is_refused(read):
    zeros = gzip.compress(bytes(70_000_000), 9)
    variable = zlib.compress(struct.pack("<II", 14, 3_000_000_000))
    mat = b"MATLAB 5.0".ljust(124) + b"\0\1IM" + struct.pack("<II", 15, len(variable)) + variable
    for name, content in {"a.rds": zeros, "a.csv.gz": zeros, "a.mat": mat}.items():
        with pytest.raises(InputError, match="unpacks to over 64 MB"):
            read(name, content)


def test_edf_signals_by_rate_and_by_name(tmp_path):
    import edfio

    ecg, breath = np.sin(np.arange(200) / 9), np.cos(np.arange(20) / 3)
    signals = [
        edfio.EdfSignal(values, len(values) / 2, label=label, physical_dimension="mV")
        for label, values in {"I": ecg, "II": -ecg, "breath": breath}.items()
    ]
    for name in "ab":
        edfio.Edf(signals).write(path := tmp_path / f"{name}.edf")
    data = fdagui.read(path)
    assert (data.ids, data.x[100], data.curves.axes.y_unit) == (("I", "II"), 1, "mV")
    np.testing.assert_allclose(data.values, [ecg, -ecg], atol=1e-4)
    assert "another rate: breath" in data.notes[1]
    np.testing.assert_allclose(fdagui.read(path, signals="bre*").values, [breath], atol=1e-4)
    assert fdagui.read(tmp_path).values.shape == (2, 200, 2)
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(InputError, match="declares 2 records, but has 1"):
        fdagui.read(path)


def test_c3d_markers_that_no_camera_saw_are_gaps(tmp_path):
    import c3d

    writer, points = c3d.Writer(point_rate=100, analog_rate=200), np.zeros((30, 1, 5), np.float32)
    points[:, 0, :3], points[7, 0, 3] = VALUES[:3].T, -1
    for frame, own in enumerate(points):
        pair = np.empty((1, 2), dtype=object)
        pair[0, 0], pair[0, 1] = own, np.array([[2.0 * frame, 2 * frame + 1]])
        writer.add_frames(pair)
    writer.set_point_labels(["HEEL"]), writer.set_analog_labels(["Fz"])
    with (path := tmp_path / "a.c3d").open("wb") as file, warnings.catch_warnings(action="ignore"):
        writer.write(file)
    data = fdagui.read(path)
    assert (data.ids, data.x[10]) == (("HEEL X", "HEEL Y", "HEEL Z"), 0.1)
    np.testing.assert_array_equal(data.values, np.where(np.arange(30) == 7, np.nan, VALUES[:3]))
    force = fdagui.read(path, signals="Fz")
    np.testing.assert_allclose([force.x * 200], force.values)


def test_jcamp_pages_and_concentrations_become_columns(read):
    page = (
        "##PAGE=T={}\n##CONCENTRATIONS=(NCU)\n(ethanol, {}, %)\n##DATA TABLE=(X++(Y..Y))\n1 4 6 5\n"
    )
    text = (
        "##TITLE=t\n##NTUPLES=IR\n##VAR_NAME=W,A,TIME\n##SYMBOL=X,Y,T\n##VAR_DIM=3,3,2\n"
        "##UNITS=1/CM,ABSORBANCE,SECONDS\n##FIRST=1,4,0\n##LAST=3,5,9\n"
        f"{page.format(0, 2.5)}{page.format(9, 4)}##END=\n"
    )
    columns = {name: own.tolist() for name, own in read("a.jdx", text.encode()).columns.items()}
    assert (columns["time (s)"], columns["ethanol (%)"]) == ([0, 9], [2.5, 4])


def test_spc_map_has_both_positions(read):
    header = bytearray(struct.pack("<BBBbIddIBBB", 4, 0x4B, 0, -128, 3, 1, 3, 6, 3, 2, 29))
    header = header.ljust(312, b"\0") + struct.pack("<fIfB", 2, 2, 10, 29)
    curve = struct.pack("<4xff12xf4x3f", 5, 0, 100, 1, 3, 2)
    data = read("a.spc", header.ljust(512, b"\0") + curve * 6)
    assert data.columns["distance (mm)"].tolist() == [5, 7, 9] * 2
    assert data.columns["w: distance (mm)"].tolist() == [100] * 3 + [110] * 3


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.jws", b"\xd0\xcf\x11\xe0\0", "JASCO.*export it as text"),
        ("a.txt", b"<?xml version='1.0'?><a>\n1 2\n3 4\n5 7\n</a>", "structured text"),
        ("a.edf", b"SR_RESEARCH\0", "EyeLink"),
        ("a.trc", b"1,2\n2,4\n3,5\n", "not a TRC file of markers"),
    ],
)
def test_a_known_format_never_reaches_the_table_reader(name, content, words, read):
    with pytest.raises(InputError, match=words):
        read(name, content)


@pytest.mark.parametrize(
    "name",
    ["aemet.rda", "asd_bin.asd", "trc_tabs.trc", "ts_gas.ts", "uea_arff.arff", "als2004.MAT"],
)
def test_public_files(name, shared):
    folder = shared / "exports" / "real"
    cases = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    truth = next(case["truth"] for case in cases if case["file"] == name)
    if name == "aemet.rda":
        with pytest.raises(Ambiguous, match=r"temp\.data"):
            fdagui.read(folder / name)
    data = fdagui.read(folder / name, variable="temp.data" if name == "aemet.rda" else None)
    assert data.values.shape[:2] == (truth["curves"], truth["points"])
    assert data.curves.span == pytest.approx((truth["x_first"], truth["x_last"]))
    assert data.values.flat[0] == pytest.approx(truth.get("first_value", 0.1426022))
