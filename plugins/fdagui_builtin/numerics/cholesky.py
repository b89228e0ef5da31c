"""Cholesky factors for use inside compiled solvers, where LAPACK's overhead would dominate."""

import numpy as np

from fdagui.plugin import Array, compiled


@compiled
def factorise(upper: Array) -> bool:
    """Factor in place as UᵀU. False if the matrix is not positive definite."""
    for i in range(len(upper)):
        row = upper[i, i:]
        for k in range(i):
            earlier = upper[k, i:]
            share = earlier[0]
            for j in range(len(row)):
                row[j] -= share * earlier[j]
        if not row[0] > 0:
            return False
        scale = 1 / np.sqrt(row[0])
        for j in range(len(row)):
            row[j] *= scale
    return True


@compiled
def substitute(upper: Array, right: Array, out: Array) -> None:
    """Solve UᵀU x = right, into the start of `out`."""
    size = len(right)
    for i in range(size):
        out[i] = right[i]
    for i in range(size):
        out[i] /= upper[i, i]
        value, row, rest = out[i], upper[i, i + 1 :], out[i + 1 : size]
        for j in range(len(row)):
            rest[j] -= value * row[j]
    for i in range(size - 1, -1, -1):
        value, row, rest = out[i], upper[i, i + 1 :], out[i + 1 : size]
        for j in range(len(row)):
            value -= row[j] * rest[j]
        out[i] = value / upper[i, i]


@compiled
def drop_row(upper: Array, gone: int) -> None:
    """Make it the factor of the matrix whose row and column `gone` are the identity's."""
    spare = upper[gone]
    for i in range(gone + 1, len(upper)):
        length = np.sqrt(upper[i, i] ** 2 + spare[i] ** 2)
        cosine, sine = upper[i, i] / length, spare[i] / length
        row, rest = upper[i, i:], spare[i:]
        for j in range(len(row)):
            row[j], rest[j] = cosine * row[j] + sine * rest[j], cosine * rest[j] - sine * row[j]
    for i in range(len(upper)):
        upper[gone, i] = upper[i, gone] = 0.0
    upper[gone, gone] = 1.0
