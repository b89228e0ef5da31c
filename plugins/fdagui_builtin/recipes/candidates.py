"""What Auto tries: quick models of several views of the curves, then slower and better ones."""

from collections.abc import Iterator

from fdagui.plugin import Candidate, Shape

SNV = "snv | "
SLOPE = "savgol(derivative=1) | "
GAUSSIAN = "ridge(kernel=gaussian)"

MOST_ROBUST_CURVES = 1_000
"""Beyond this it takes longer than all the others together."""
MOST_FEATURE_VALUES = 30_000_000
FEWEST_POINTS_FOR_SHAPES = 12


def candidates(shape: Shape) -> list[Candidate]:
    """Costs are rough milliseconds for one fold."""
    shapes = shape.points >= FEWEST_POINTS_FOR_SHAPES
    ridges = list(_ridges(shape, shapes))
    found = [*_simple(shape, shapes), *ridges, *_processes(shape, shapes, ridges)]
    if shapes:
        found += _patterns(shape, "")
    if shape.unequal_lengths:
        found += _stretched(shape, shapes)
    return found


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


def _ridge_cost(shape: Shape, width: float, gaussian: bool = False) -> float:
    rank = min(shape.curves, 1500, 1500 if gaussian else width)
    return 8 + shape.curves * (width + rank) * rank * 4e-8 + rank**3 * (3e-7 if gaussian else 1e-7)


def _ridges(shape: Shape, shapes: bool) -> Iterator[Candidate]:
    width, passes = shape.points * shape.channels, _values(shape) * 7e-5
    straight, curved = (SLOPE + SNV, SLOPE) if shape.classes else (SLOPE, SLOPE + SNV)
    for view in ("", straight) if shapes else ("",):
        yield Candidate(view + "ridge", 50 if view else 45, passes + _ridge_cost(shape, width))
    for view in ("", SNV, curved) if shapes else ("",):
        cost = passes + _ridge_cost(shape, width, gaussian=True)
        yield Candidate(view + GAUSSIAN, 65 if view else 60, cost)


def _processes(shape: Shape, shapes: bool, ridges: list[Candidate]) -> Iterator[Candidate]:
    scouts, cost = tuple(ridge.recipe for ridge in ridges), 8 * ridges[-1].cost
    if shape.classes:
        for view in ("", SNV, SLOPE) if shapes else ("",):
            yield Candidate(view + "gp(metric=nuisance)", 75, cost, prior=3, scouts=scouts)
        return
    views = [""]
    if shapes:
        # Twice the usual window, as a second derivative magnifies noise.
        window = min(4 * round(shape.points ** (1 / 3)) + 3, shape.points // 2 | 1)
        curvature = f"savgol(window={window}, derivative=2) | "
        views += [SNV + curvature, SLOPE + SNV, SLOPE, SNV, curvature + SNV]
        yield Candidate(SLOPE + "gp(metric=nuisance)", 75, cost, prior=2, scouts=scouts)
    for view in views:
        yield Candidate(view + "gp", 70, 1.5 * cost, prior=4, scouts=scouts)


def _patterns(shape: Shape, view: str) -> Iterator[Candidate]:
    """Among few curves, a model that ties with these by luck seldom does as well on new ones."""
    scout = f"{view}convolution(features=2000) | ridge"
    yield Candidate(scout, 90, 30 + _values(shape) * 4e-4 + _ridge_cost(shape, 2000))
    features = max(5000, int(round(MOST_FEATURE_VALUES / shape.curves, -3)))
    step = "patterns" if features >= 24_000 else f"patterns(features={features})"
    features = min(features, 24_000)
    cost = 100 + _values(shape) * features * 1.5e-7 + _ridge_cost(shape, features)
    ridge = "ridge(penalty=[0.3, 0.1, 0.03, 0.01])" if shape.classes else "ridge"
    prior = 30 if shape.classes else 4
    yield Candidate(f"{view}{step} | {ridge}", 95, cost, True, prior, (scout,))


def _stretched(shape: Shape, shapes: bool) -> Iterator[Candidate]:
    """The same events may come at the same share of each curve, and not at the same x."""
    view = f"stretch(points={max(shape.points, FEWEST_POINTS_FOR_SHAPES)}) | "
    cost = _values(shape) * 7e-5 + _ridge_cost(shape, shape.points * shape.channels, gaussian=True)
    yield Candidate(view + ("plsda" if shape.classes else "pls"), 33, cost / 2)
    yield Candidate(view + GAUSSIAN, 63, cost)
    process = "gp(metric=nuisance)" if shape.classes else "gp"
    yield Candidate(view + process, 75, 8 * cost, prior=3, scouts=(view + GAUSSIAN,))
    if shapes:
        yield from _patterns(shape, view)
