import numpy as np
import pytest

import evalsite


class KeywordClassifier:
    emotions = ("neutral", "joy", "anger")
    accuracy, held_out, automatic, signature = 0.75, 40, False, "keywords"

    def probabilities(self, texts):
        labels = [1 if "glad" in text or "yay" in text else 2 if "mad" in text else 0 for text in texts]
        return np.eye(3)[labels]


@pytest.fixture
def judge():
    return KeywordClassifier()


@pytest.fixture(scope="session")
def values():
    """Each metric's value for a lone system."""

    def of(*arguments, **options):
        (estimates,) = evalsite.score(*arguments, resamples=0, **options)["systems"].values()
        return {metric: estimate["value"] for metric, estimate in estimates.items()}

    return of
