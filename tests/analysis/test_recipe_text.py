import pytest
from hypothesis import given
from hypothesis import strategies as st

import fdagui
from fdagui.plugin.registry import registry
from fdagui.recipes.text import Recipe


def test_lists_ranges_and_auto():
    recipe = Recipe.parse(" FPCA( components = [1..3, 8] )|svm(kernel=Gaussian, c=auto) ")
    assert str(recipe) == "fpca(components=[1,2,3,8]) | svm(kernel=gaussian)"
    assert [setting.components for setting in recipe.steps[0].settings()] == [1, 2, 3, 8]


@given(
    st.lists(st.integers(1, 50), min_size=1, max_size=5, unique=True),
    st.lists(st.floats(1e-12, 1e9), min_size=1, max_size=3, unique=True),
)
def test_text_gives_back_the_same_values(sizes, costs):
    recipe = Recipe.parse(str(Recipe.parse(f"fpca(components={sizes}) | svm(c={costs})")))
    assert [step.given for step in recipe.steps] == [
        {"components": tuple(sizes)},
        {"c": tuple(costs)},
    ]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("fcpa | lda", "Did you mean 'fpca'"),
        ("fpca(component=3) | lda", "Did you mean 'components'"),
        ("svm(kernel=gausian)", "Did you mean 'gaussian'"),
        ("fpca(components=0) | lda", "greater than or equal to 1"),
        ("fpca(components=2.5) | lda", "whole number"),
        ("fpca(3) | lda", "parameter=value"),
        ("fpca(components=[1..9999999]) | lda", "shorter lists"),
        ("svm(c=nan)", "finite"),
        ("svm(kernel=linear, gamma=2)", "only where kernel is"),
        ("fpca | | lda", "Cannot read"),
        ("", "empty"),
        ("fpca", "must end with a predictor"),
        ("lda | fpca", "Move it to the end"),
        ("fpca | snv | lda", "Move snv before fpca"),
        ("fpca | rkvs | lda", "Keep only one"),
        ("fpca | robust", "Remove fpca"),
        ("pls", "holds classes"),
    ],
)
def test_a_bad_recipe_is_refused_with_the_remedy(bumps, text, advice):
    with pytest.raises(fdagui.InputError, match=advice):
        fdagui.evaluate(bumps(), "class", text)


@pytest.mark.parametrize("preset", registry().presets(), ids=lambda preset: preset.title)
def test_every_preset_is_a_whole_recipe(preset):
    recipe = Recipe.parse(preset.recipe)
    recipe.check()
    assert recipe.goals
