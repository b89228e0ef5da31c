"""Measures of dependence: of each point with the target, and of points with each other."""

from typing import Protocol

import numpy as np

from fdagui.plugin import Array, Indices, Mask, Target, Task
from fdagui_builtin.selectors.distance import Distances

NAMES = {
    "distance_correlation": "squared distance correlation",
    "distance_covariance": "squared distance covariance",
    "mutual_information": "mutual information",
    "f_statistic": "F statistic",
    "correlation": "absolute correlation",
}


class Measure(Protocol):
    """Never negative, and zero for a column that does not vary."""

    def relevance(self, target: Target) -> Array: ...

    def redundancy(self, column: int, others: Indices) -> Array: ...


def measure_of(name: str, values: Array, usable: Mask, task: Task) -> Measure:
    if name.startswith("distance"):
        return Distances(values, usable, name == "distance_correlation", task)
    columns = _standardised(values, usable)
    return (
        Information(columns)
        if name == "mutual_information"
        else Linear(columns, name == "f_statistic")
    )


def _standardised(values: Array, usable: Mask) -> Array:
    """(columns, curves), each of mean 0 and mean square 1, or all zero."""
    columns: Array = np.subtract(values.T, values.mean(axis=0)[:, None], order="C")
    spread = np.sqrt(np.einsum("ij,ij->i", columns, columns) / len(values))
    columns /= np.where(usable, spread, np.inf)[:, None]
    return columns


def _standardised_numbers(target: Target) -> Array:
    y: Array = _standardised(target.matrix, np.ptp(target.matrix, axis=0) > 0)[0]
    return y


class Linear:
    """Correlation. With classes it is the correlation ratio, which ignores their codes."""

    def __init__(self, columns: Array, as_f_statistic: bool) -> None:
        self._columns, self._as_f_statistic = columns, as_f_statistic

    def relevance(self, target: Target) -> Array:
        count, groups = len(target), max(len(target.classes), 2)
        if target.classes:
            sums = self._columns @ target.matrix
            explained = sums**2 @ (1 / np.maximum(target.counts, 1)) / count
        else:
            explained = (self._columns @ _standardised_numbers(target) / count) ** 2
        odds = explained / np.maximum(1 - explained, 1e-12)
        f_statistic = odds * max(count - groups, 1) / (groups - 1)
        relevance: Array = f_statistic if self._as_f_statistic else np.sqrt(explained)
        return relevance

    def redundancy(self, column: int, others: Indices) -> Array:
        correlations: Array = self._columns[others] @ self._columns[column] / self._columns.shape[1]
        return np.abs(correlations, out=correlations)


class Information:
    """Mutual information in nats, of values cut into low, middle and high at ± ½ deviation."""

    def __init__(self, columns: Array) -> None:
        self._states = _states(columns)

    def relevance(self, target: Target) -> Array:
        codes = target.values if target.classes else _states(_standardised_numbers(target))
        return _information(self._states, codes)

    def redundancy(self, column: int, others: Indices) -> Array:
        return _information(self._states[others], self._states[column])


def _states(standardised: Array) -> Indices:
    # A value that lies on a cut must not change sides with the rounding of other units.
    cut = 0.5 + 1e-9
    return np.add(standardised > -cut, standardised > cut, dtype=np.int8)


def _information(states: Indices, codes: Indices) -> Array:
    indicators = np.eye(codes.max() + 1, dtype=np.float32)[codes]
    counts = np.stack([(states == state) @ indicators for state in range(3)], axis=1)
    joint = counts.astype(np.float64) / len(codes)
    apart = joint.sum(axis=1, keepdims=True) * joint.sum(axis=2, keepdims=True)
    ratios = np.divide(joint, apart, out=np.ones_like(joint), where=joint > 0)
    information = (joint * np.log(ratios)).sum(axis=(1, 2))
    return np.where(information > 1e-13, information, 0.0)
