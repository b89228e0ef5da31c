"""Built-in recipes: the engine's default steps, Auto's candidates, and the window's presets."""

from fdagui.plugin import Candidate, Defaults, Preset, Shape, hookimpl
from fdagui_builtin.recipes.candidates import candidates
from fdagui_builtin.recipes.presets import PRESETS


@hookimpl
def fdagui_defaults() -> Defaults:
    return Defaults(
        gridding="kriging",
        channel_scaling="scale_channels",
        novelty="unusual",
        early="plsda",
        one_class=("mahalanobis", "snv | mahalanobis", "snv | savgol(derivative=1) | mahalanobis"),
    )


@hookimpl
def fdagui_candidates(shape: Shape) -> list[Candidate]:
    return candidates(shape)


@hookimpl
def fdagui_presets() -> tuple[Preset, ...]:
    return PRESETS
