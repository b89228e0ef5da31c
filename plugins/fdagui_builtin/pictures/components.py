"""The first principal components, as the step `fpca` finds them."""

from fdagui.plugin import Array, InputError, Line, Picture, Plot, Points, Scene
from fdagui_builtin.numerics.principal import PrincipalComponents, principal_components

_MODES = 3


class FpcaScores(Picture):
    """Each curve as a point, placed by the main ways in which the curves differ."""

    id = "fpca_scores"
    title = "FPCA scores"
    along_x = False

    def draw(self, scene: Scene, /) -> list[Plot]:
        components, shares = _components(scene)
        if len(shares) < 2:
            raise InputError("These curves differ in at most one way, so there is no pair to draw.")
        scores = components.scores(scene.values)
        names = [f"PC {k + 1} ({share:.1%})" for k, share in enumerate(shares)]
        colour = 0 if scene.colour is None else scene.colour
        return [
            Plot(
                f"Scores on PC 1 and PC {k + 1}",
                names[0],
                names[k],
                (Points(scores[:, 0], scores[:, k], colour=colour, rows=scene.rows),),
                "Each point is a curve. Drag around points to select them.",
            )
            for k in range(1, len(shares) if scene.curves.channels == 1 else 2)
        ]


class FpcaModes(Picture):
    """The main ways in which the curves differ from their mean."""

    id = "fpca_modes"
    title = "FPCA modes"

    def draw(self, scene: Scene, /) -> list[Plot]:
        components, shares = _components(scene)
        own_shares = scene.curves.channels == 1
        layers = tuple(
            Line(scene.curves.x, mode, f"PC {k + 1}" + f" ({share:.1%})" * own_shares, k)
            for k, (mode, share) in enumerate(zip(components.modes, shares, strict=True))
        )
        axis = scene.curves.axes.x_label
        return [Plot("Modes of variation", axis, "loading", layers, self.summary())]


def _components(scene: Scene) -> tuple[PrincipalComponents, Array]:
    """With each one's share of the variance."""
    found = principal_components(scene.values, _MODES, scene.curves.weights, scene.task.check)
    return found, found.variances / (found.total or 1.0)
