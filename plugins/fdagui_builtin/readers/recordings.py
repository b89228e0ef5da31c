"""Recordings of named signals against time: EDF, C3D and TRC."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from fdagui.plugin import (
    Array,
    Axes,
    Dataset,
    InputError,
    Note,
    Reader,
    Task,
    check_size,
    counted,
    listing,
    option,
    unknown,
)
from fdagui_builtin.readers.spectra import Binary, file_bytes, parsing, spectra
from fdagui_builtin.readers.text import decoded, lines_of


@dataclass(frozen=True)
class _Signal:
    name: str
    unit: str
    time: Array
    """In seconds."""
    values: Array


class _RecordingReader(Reader):
    signals: str | None = option(
        None, help="The signals to read, with commas between them; * stands for any text"
    )

    def _load(self, path: Path, task: Task) -> list[_Signal]:
        raise NotImplementedError

    def _usual_length(self, every: list[_Signal]) -> int:
        return Counter(len(signal.time) for signal in every).most_common(1)[0][0]

    def read(self, path: Path, task: Task, /) -> Dataset:
        with parsing(f"in the {self.title} format"):
            every = [signal for signal in self._load(path, task) if len(signal.time)]
        if not every:
            raise InputError("It holds no signals.")
        # The code tells the joining of files that these are one sample's channels.
        notes: list[str] = [Note("signals", "Each signal of a recording is a curve or a channel.")]
        if self.signals:
            chosen = self._named(every, self.signals)
        else:
            length = self._usual_length(every)
            chosen = [signal for signal in every if len(signal.time) == length]
            if others := [signal.name for signal in every if len(signal.time) != length]:
                notes.append(
                    f"Not read, being sampled at another rate: {listing(others)}. "
                    "To read them, name them in the option --signals."
                )
        units = {signal.unit for signal in chosen}
        unit = units.pop() if len(units) == 1 else ""
        names = [s.name if s.unit in (unit, "") else f"{s.name} ({s.unit})" for s in chosen]
        blocks = [(signal.time, signal.values) for signal in chosen]
        if len({len(signal.time) for signal in chosen}) == 1:
            blocks = [(chosen[0].time, np.array([signal.values for signal in chosen]))]
        return spectra(blocks, Axes("time", "s", "value", unit), ids=_apart(names), notes=notes)

    def _named(self, every: list[_Signal], wanted: str) -> list[_Signal]:
        rows: list[int] = []
        for pattern in map(str.strip, wanted.split(",")):
            literal = pattern.casefold().replace("[", "[[]")
            own = [at for at, s in enumerate(every) if fnmatchcase(s.name.casefold(), literal)]
            if not own:
                raise unknown("signal", pattern, (signal.name for signal in every))
            rows += own
        return [every[row] for row in dict.fromkeys(rows)]


def _apart(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    apart = []
    for name in names:
        seen[name] += 1
        apart.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return apart


def _markers(names: list[str], unit: str, time: Array, positions: Array) -> list[_Signal]:
    """`positions` is frames × markers × 3."""
    return [
        _Signal(f"{name} {axis}", unit, time, positions[:, marker, at])
        for marker, name in enumerate(names)
        for at, axis in enumerate("XYZ")
    ]


class EdfReader(_RecordingReader):
    """European Data Format (EDF, EDF+ and BDF) recordings, such as EEG and ECG."""

    id = "edf"
    title = "EDF"
    extensions = (".edf", ".bdf")

    def _load(self, path: Path, task: Task) -> list[_Signal]:
        import edfio

        check_size(path.stat().st_size // 2)
        raw = path.read_bytes()
        if not raw.startswith((b"0 ", b"\xffBIOSEMI")):
            raise InputError(
                "It is not in the European Data Format. If it is from an EyeLink eye tracker or "
                "an X-ray detector, export it from that program as text."
            )
        read = edfio.read_bdf if raw[0] == 0xFF else edfio.read_edf
        recording = read(raw, header_encoding="latin-1")
        if recording.num_data_records < (declared := int(raw[236:244])):
            raise InputError(
                f"It is cut short: it declares {counted(declared, 'record')}, "
                f"but has {recording.num_data_records:,}."
            )
        if raw[195:197] == b"+D" and not recording.is_continuous:
            raise InputError("Its recording has pauses. Export each stretch as a file of its own.")
        times: dict[int, Array] = {}
        signals = []
        for signal in recording.signals:
            task.check()
            values = signal.data
            if len(values) not in times:
                times[len(values)] = np.arange(len(values)) / signal.sampling_frequency
            name, unit = signal.label.strip(), signal.physical_dimension.strip()
            signals.append(_Signal(name, unit, times[len(values)], values))
        return signals


class C3dReader(_RecordingReader):
    """C3D motion capture: the markers, or the analog signals that `signals` names."""

    id = "c3d"
    title = "C3D"
    extensions = (".c3d",)

    def _usual_length(self, every: list[_Signal]) -> int:
        return len(every[0].time)

    def _load(self, path: Path, task: Task) -> list[_Signal]:
        import c3d

        if Binary(path).fields("xB", 0)[0] != 0x50:
            raise InputError("It is not a C3D file.")
        with path.open("rb") as file:
            reader = c3d.Reader(file)
            if not reader.point_used and not reader.analog_used:
                return []
            if not reader.analog_used:
                # Some writers leave its scales malformed where there is nothing to scale.
                reader.get_analog_transform = lambda: (None, None)
            frames = []
            for _, points, analog in reader.read_frames():
                task.check()
                # A negative residual marks a marker that no camera saw.
                frames.append((np.where(points[:, 3:4] < 0, np.nan, points[:, :3]), analog))
        # Where frames count from 0, the library expects one too many.
        if len(frames) < (declared := reader.frame_count - (reader.first_frame == 0)):
            raise InputError(
                f"It is cut short: it declares {counted(declared, 'frame')}, "
                f"but has {len(frames):,}."
            )

        def texts(parameter: str, count: int, unnamed: str = "") -> list[str]:
            # Beyond 255 entries, a list goes on in a second parameter.
            parts = [reader.get(f"{parameter}{more}") for more in ("", "2", "3")]
            own = [str(text).strip() for p in parts if p for text in np.ravel(p.string_array)]
            return [*own, *(unnamed.format(at + 1) for at in range(len(own), count))][:count]

        start = max(reader.first_frame - 1, 0) / float(reader.point_rate)
        time = start + np.arange(len(frames)) / float(reader.point_rate)
        positions = np.array([points for points, _ in frames], dtype=np.float64)
        names = texts("POINT:LABELS", reader.point_used, "point {}")
        signals = _markers(names, texts("POINT:UNITS", 1)[0], time, positions)
        if reader.analog_used:
            rows = np.hstack([analog for _, analog in frames]).astype(np.float64)
            time = start + np.arange(rows.shape[1]) / float(reader.analog_rate)
            names = texts("ANALOG:LABELS", len(rows), "analog {}")
            units = texts("ANALOG:UNITS", len(rows))
            signals += [_Signal(n, u, time, v) for n, u, v in zip(names, units, rows, strict=True)]
        return signals


class TrcReader(_RecordingReader):
    """Marker positions, as Motion Analysis and OpenSim write them."""

    id = "trc"
    title = "TRC"
    extensions = (".trc",)

    def _load(self, path: Path, task: Task) -> list[_Signal]:
        lines = lines_of(decoded(file_bytes(path)))
        if not (start := re.match(r'\W*PathFileType"?([\t,;])', lines[0], re.IGNORECASE)):
            raise InputError(
                "It is not a TRC file of markers, which starts with PathFileType. If it is from a "
                "LeCroy oscilloscope or a Micromed EEG, export it there as text or as EDF."
            )
        rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=start[1])]
        _, keys, values, header, _, *body = (row for row in rows if any(row))
        names = [name for name in header[2:] if name]
        width = 2 + 3 * len(names)
        check_size(len(body) * width)
        table = np.full((len(body), width), np.nan)
        for at, row in enumerate(body):
            task.check()
            if any(row[width:]):
                raise InputError(f"Frame {row[0]} has more values than its markers account for.")
            cells = [cell.replace(",", ".") or "nan" for cell in row[:width]]
            table[at, : len(cells)] = cells
        positions = table[:, 2:].reshape(len(body), len(names), 3)
        unit = dict(zip(keys, values, strict=False)).get("Units", "")
        return _markers(names, unit, table[:, 1], positions)
