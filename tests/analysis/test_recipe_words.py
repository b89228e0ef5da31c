import pytest

from fdagui.recipes.wording import in_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "snv | savgol(derivative=1) | pls(components=6)",
            "SNV, 1st derivative, PLS with 6 components",
        ),
        ("baseline | knn(neighbours=1)", "Baseline removal, nearest neighbours with 1 neighbour"),
        ("svm(kernel=linear, c=[1,10])", "SVM with linear kernel and c 1 or 10"),
        ("pls(components=[1..8])", "PLS with 1 to 8 components"),
        ("no such step", "no such step"),
    ],
)
def test_a_recipe_reads_in_words(text, words):
    assert in_words(text) == words
