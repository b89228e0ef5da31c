"""Checks that a method keeps the contract. Each failure says how to fix it."""

import warnings
from collections.abc import Iterator
from typing import TypeAlias

from fdagui.conformance import declaration, formats, numerics, promises, questions, sources, steps
from fdagui.conformance.case import Case
from fdagui.conformance.checking import Check, explained
from fdagui.conformance.examples import examples_for
from fdagui.conformance.settings import variants
from fdagui.data import Record
from fdagui.plugin import Analysis, Picture, Writer
from fdagui.plugin.methods import Method, Simulator, Step
from fdagui.plugin.reader import Reader


class Failure(Record):
    check: str
    problem: str
    fix: str

    def __str__(self) -> str:
        return f"{self.check}: {self.problem}\n    Fix: {self.fix}"


Attempt: TypeAlias = tuple[Check, str, object]
"""A check, a description of what it is given, and the thing itself."""


def check_method(method: type[Method] | Method) -> list[Failure]:
    """The first failure of each check. An instance is checked in place of the default settings.

    The checks come in stages. A stage that fails is the last, as the rest would repeat its fault.
    """
    for stage in _stages(method):
        found: dict[str, Failure] = {}
        for check, where, subject in stage:
            if check.name not in found and (failure := _attempt(check, where, subject)):
                found[check.name] = failure
        if found:
            return list(found.values())
    return []


def _stages(method: type[Method] | Method) -> Iterator[list[Attempt]]:
    kind = method if isinstance(method, type) else type(method)
    yield [(declaration.complete, "", kind)]
    yield [(check, "", kind) for check in declaration.CHECKS]
    if issubclass(kind, Analysis):
        given = {} if isinstance(method, type) else dict(method)
        asked = questions.Asked(kind, {**kind.example, **given})
        yield [(questions.free_names, "", asked), (questions.answers, "", asked)]
        yield [(check, "", asked) for check in questions.ANALYSIS_CHECKS]
        return
    setting = method() if isinstance(method, type) else method
    if isinstance(setting, Reader):
        yield [(check, "", setting) for check in sources.READER_CHECKS]
    if isinstance(setting, Writer):
        for check in formats.WRITER_CHECKS:
            yield [(check, "", setting)]
    if isinstance(setting, Picture):
        yield [(questions.draws, repr(each), each) for each in (setting, *variants(setting))]
    if isinstance(setting, Simulator):
        yield [(sources.simulates, repr(each), each) for each in (setting, *variants(setting))]
    if isinstance(setting, Step):
        cases = [Case(setting, example) for example in examples_for(setting)]
        varied = [Case(each, cases[0].example) for each in variants(setting)]
        varied = [case for case in varied if not case.is_refused]
        for checks, subjects in (
            ((steps.fits,), cases + varied),
            ((steps.repeatable,), cases + varied),
            (steps.CHECKS, cases + varied),
            (promises.CHECKS + numerics.CHECKS, cases),
        ):
            yield [(check, str(case), case) for case in subjects for check in checks]


def _attempt(check: Check, where: str, subject: object) -> Failure | None:
    with warnings.catch_warnings():
        # Users would see these on their terminal, and each marks a NaN or an overflow.
        warnings.simplefilter("error", RuntimeWarning)
        try:
            check.run(subject)
        except Exception as fault:
            problem = explained(fault)
        else:
            return None
    return Failure(check.name, f"{problem} [{where}]" if where else problem, check.fix)
