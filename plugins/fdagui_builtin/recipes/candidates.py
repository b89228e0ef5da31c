"""What Auto tries: a few ways to look at the curves, each with a straight and a curved model."""

from collections.abc import Iterator

from fdagui.plugin import Candidate, Shape

SNV = "snv | "
SLOPE = "savgol(derivative=1) | "
CURVATURE = "savgol(derivative=2) | "
GAUSSIAN = "ridge(kernel=gaussian)"

# Beyond these sizes a method takes minutes, as its time grows with the cube of the size.
MOST_KERNEL_CURVES = 2_500
MOST_ROBUST_CURVES = 1_000
MOST_RIDGE_RANK = 3_000
FEWEST_POINTS_FOR_SHAPES = 12


def candidates(shape: Shape) -> list[Candidate]:
    """Costs are rough milliseconds for one fold."""
    shapes = shape.points >= FEWEST_POINTS_FOR_SHAPES
    return [
        *_simple(shape, shapes),
        *_ridges(shape, shapes),
        *(_convolutions(shape) if shapes else ()),
    ]


def _values(shape: Shape) -> float:
    return shape.curves * shape.points * shape.channels


def _simple(shape: Shape, shapes: bool) -> Iterator[Candidate]:
    cost = 5 + _values(shape) * 5e-5
    pls = "plsda" if shape.classes else "pls"
    yield Candidate(pls, 30, cost)
    yield Candidate(
        "rkvs | lda" if shape.classes else "rkvs(points=[1..20]) | ridge", 10, 1.1 * cost
    )
    if shape.classes:
        yield Candidate("fpca | lda", 25, 2 * cost)
    elif shape.curves <= MOST_ROBUST_CURVES:
        yield Candidate("robust", 40, 20 * cost)
    if shapes:
        yield Candidate(SNV + pls, 35, 1.2 * cost)
        yield Candidate(SLOPE + pls, 36, 1.2 * cost)
        if not shape.classes:
            yield Candidate(SLOPE + "rkvs(points=[1..20]) | ridge", 15, 1.3 * cost)


def _ridge_cost(curves: int, width: float) -> float:
    rank = min(curves, width)
    return curves * width * rank * 4e-8 + rank**3 * 1e-7


def _ridges(shape: Shape, shapes: bool) -> Iterator[Candidate]:
    width = shape.points * shape.channels
    if min(shape.curves, width) <= MOST_RIDGE_RANK:
        cost = 8 + _values(shape) * 7e-5 + _ridge_cost(shape.curves, width)
        for view in ("", SLOPE + SNV, CURVATURE + SNV) if shapes else ("",):
            yield Candidate(view + "ridge", 50 if view else 45, cost)
    if shape.curves <= MOST_KERNEL_CURVES:
        cost = 10 + _values(shape) * 7e-5 + 3 * _ridge_cost(shape.curves, max(width, shape.curves))
        views = ["", SNV, SLOPE, CURVATURE] + (
            [] if shape.classes else [SLOPE + SNV, CURVATURE + SNV]
        )
        # With thousands of curves the views come to agree, and each takes long.
        for view in views[: 1 if not shapes else 3 if shape.curves > 1_200 else None]:
            yield Candidate(view + GAUSSIAN, 65 if view else 60, cost)


def _convolutions(shape: Shape) -> Iterator[Candidate]:
    features = 10_000 if shape.curves <= MOST_KERNEL_CURVES else 2_000
    step = "convolution" if features == 10_000 else f"convolution(features={features})"
    cost = 30 + _values(shape) * features * 2e-7 + _ridge_cost(shape.curves, features)
    views = ("", SLOPE, "savgol(window=3, derivative=1) | ") if shape.classes else ("",)
    for view in views[: 1 if _values(shape) > 1e7 else 2 if _values(shape) > 1e6 else None]:
        yield Candidate(f"{view}{step} | ridge", 90, cost, fallback=True)
