"""A scikit-learn estimator as a classifier."""

from fdagui.plugin import SklearnClassifier, tuned


class NaiveBayes(SklearnClassifier):
    """Takes each feature as separate evidence for the class."""

    id = "naive_bayes"
    title = "Smoothed naive Bayes"

    smoothing: float = tuned([0.1, 1e-3, 1e-6], gt=0, help="Widens every class's spread")

    def estimator(self) -> object:
        from sklearn.naive_bayes import GaussianNB

        return GaussianNB(var_smoothing=self.smoothing)
