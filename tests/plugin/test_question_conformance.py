"""Each analysis, picture and writer here has one fault, which the check must name."""

import numpy as np
import pytest

from fdagui.conformance import check_method
from fdagui.plugin import Analysis, Line, Picture, Plot, Result, Writer, option


class Mean(Analysis):
    """Gives the mean value."""

    id = "mean"

    def run(self, data, context):
        return Result(data, f"{self.mean(data, context):.3f}", "That is the mean.", **self.more())

    def mean(self, data, context):
        return context.prepare().curves.values.mean()

    def more(self):
        return {}


def variant(base, **changes):
    return type("Variant", (base,), {"__doc__": "Has one fault.", "id": "faulty", **changes})


class Seeded(Mean):
    """Hides the common option."""

    seed: int = option(1, help="Its own seed")


def one_channel_only(self, data, context):
    return context.prepare().curves.values.squeeze(axis=1).mean()


def swallowing(self, data, context):
    try:
        context.check()
    except Exception:
        return 0.0
    return 1.0


UNEVEN = Plot("Uneven", "x", "y", (Line(np.ones(3), np.ones(4)),))
FAULTS = [
    ("free names", Seeded),
    ("answers", variant(Mean, more=lambda _: {"views": [UNEVEN]})),
    ("answers", variant(Mean, more=lambda _: {"columns": {"new": np.ones(2)}})),
    ("answers", variant(Mean, run=lambda *_: "a sentence")),
    (
        "repeatable",
        variant(Mean, more=lambda _: {"summary": {"n": np.random.default_rng().random()}}),
    ),
    ("saved and loaded", variant(Mean, more=lambda _: {"details": object()})),
    ("exclusions", variant(Mean, mean=lambda _, data, context: np.mean(data.curves.values))),
    ("cancellation", variant(Mean, mean=swallowing)),
    ("awkward data", variant(Mean, mean=one_channel_only)),
    ("draws", variant(Picture, draw=lambda *_: [UNEVEN])),
    ("draws", variant(Picture, draw=lambda _, scene: [scene.plot(scene.colour.name, [])])),
    ("extension", variant(Writer, extension="TXT", table=lambda *_: b"table")),
    ("extension", variant(Writer, extension=".txt")),
    ("writes", variant(Writer, extension=".txt", report=lambda *_: "text")),
    ("writes", variant(Writer, extension=".txt", table=lambda _, t: t.title.encode("ascii"))),
]


def test_a_sound_analysis_passes():
    assert check_method(Mean) == []


@pytest.mark.parametrize(("check", "method"), FAULTS)
def test_the_fault_is_named(check, method):
    assert [failure.check for failure in check_method(method)] == [check]
