"""Checks that a method keeps the contract. Each failure says how to fix it."""

import warnings
from collections.abc import Iterator

from fdagui.data import Record
from fdagui.plugin.conformance import declaration, numerics, promises, sources, steps
from fdagui.plugin.conformance.checking import Check, explained
from fdagui.plugin.conformance.examples import examples_for
from fdagui.plugin.conformance.settings import variants
from fdagui.plugin.conformance.trial import Trial
from fdagui.plugin.methods import Method, Simulator, Step
from fdagui.plugin.reader import Reader


class Failure(Record):
    check: str
    problem: str
    fix: str

    def __str__(self) -> str:
        return f"{self.check}: {self.problem}\n    Fix: {self.fix}"


def check_method(method: type[Method] | Method) -> list[Failure]:
    """The first failure of each check. An instance is checked in place of the default settings."""
    kind = method if isinstance(method, type) else type(method)
    failures = [failure for check in declaration.CHECKS if (failure := _attempt(check, "", kind))]
    if any(failure.check == declaration.complete.name for failure in failures):
        return failures
    setting = method() if isinstance(method, type) else method
    found: dict[str, Failure] = {}
    for check, where, subject in _checks(setting):
        if check.name not in found and (failure := _attempt(check, where, subject)):
            found[check.name] = failure
            # The other checks would only repeat this one's error.
            if check is steps.fits:
                break
    return [*failures, *found.values()]


def _checks(setting: Method) -> Iterator[tuple[Check, str, object]]:
    """Each check, with a description of what it is given and the thing itself."""
    if isinstance(setting, Reader):
        yield from ((check, "", setting) for check in sources.READER_CHECKS)
    if isinstance(setting, Simulator):
        for each in (setting, *variants(setting)):
            yield from ((check, repr(each), each) for check in sources.SIMULATOR_CHECKS)
    if isinstance(setting, Step):
        examples = examples_for(setting)
        trials = [Trial(setting, example) for example in examples]
        varied = [Trial(each, examples[0]) for each in variants(setting)]
        for trial in trials + varied:
            yield from ((check, str(trial), trial) for check in steps.CHECKS)
        for trial in trials:
            yield from ((check, str(trial), trial) for check in promises.CHECKS + numerics.CHECKS)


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
