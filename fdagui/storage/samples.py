"""The sample data sets. Their terms are in sample_data/README.md."""

from dataclasses import dataclass, replace
from pathlib import Path

from fdagui.data import Axes, Dataset, Note
from fdagui.plugin.task import Monitor
from fdagui.storage.reading import read

_PACKAGE = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Sample:
    title: str
    description: str
    file_name: str
    target: str
    """The column to try first."""
    axes: Axes
    credit: str

    @property
    def path(self) -> Path:
        """Inside the package when installed from a wheel, and beside it in a checkout."""
        packaged = _PACKAGE / "sample_data"
        return (packaged if packaged.is_dir() else _PACKAGE.parent / "sample_data") / self.file_name

    def load(self, monitor: Monitor | None = None) -> Dataset:
        """The data with their axes named, and with the credit among the notes for a report."""
        data = read(self.path, monitor=monitor)
        axes = replace(self.axes, channels=data.curves.axes.channels)
        return replace(data, curves=replace(data.curves, axes=axes)).noting(
            Note("credit", self.credit)
        )


SAMPLES = (
    Sample(
        "Fat in meat",
        "Near-infrared spectra of 215 samples of chopped meat",
        "tecator.csv",
        "fat",
        Axes("wavelength", "nm", "absorbance"),
        "Data: Tecator AB, recorded on a Tecator Infratec Food and Feed Analyzer (public domain).",
    ),
    Sample(
        "Origin of coffee",
        "Infrared spectra of 60 coffees from three countries",
        "coffee_origin_ftir.csv",
        "class",
        Axes("index", "", "signal"),
        "Data: Pau Cabaneros, in chemotools 0.5 (MIT licence).",
    ),
    Sample(
        "Hand movements",
        "200 tracks of a hand that draws a gun or points a finger",
        "gunpoint.csv",
        "class",
        Axes("frame", "", "position"),
        "Data: UCR Time Series Classification Archive, as in aeon 1.6 (BSD 3-Clause licence).",
    ),
    Sample(
        "Activity from a smart watch",
        "80 recordings of four activities, in six channels",
        "basicmotions.csv",
        "class",
        Axes("time", "s", "signal"),
        "Data: UEA archive, as in aeon 1.6 (BSD 3-Clause licence).",
    ),
)
