import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from loadlens.methods.flat_forest import FlatForest
from loadlens.methods.forest_bank import FIRST_TREES, ForestBank

ROWS = np.random.default_rng(0).normal(size=(300, 4)).astype(np.float32)
ASKED = np.arange(len(ROWS)) % 3


@pytest.fixture(scope="module")
def forests():
    noisy = np.random.default_rng(1).normal(ROWS)
    return [
        RandomForestClassifier(trees, random_state=0).fit(noisy, ROWS[:, n] > 0) for n, trees in enumerate([30, 4, 12])
    ]


def votes(forests, least_vote):
    bank = ForestBank([FlatForest.from_fitted(forest, [True]) for forest in forests])
    return bank.votes(ASKED, ROWS, np.full(len(ROWS), least_vote))


def mean_vote(forests, trees):
    each = [np.mean([tree.predict_proba(ROWS)[:, 1] for tree in one.estimators_[:trees]], axis=0) for one in forests]
    return np.choose(ASKED, each)


def test_each_row_gets_the_vote_of_its_own_forest(forests):
    np.testing.assert_allclose(votes(forests, 0), mean_vote(forests, None), atol=1e-7)


def test_a_low_vote_from_the_first_trees_stands(forests):
    first, whole = mean_vote(forests, FIRST_TREES), mean_vote(forests, None)
    assert (first != whole)[first < 0.3].any()
    np.testing.assert_allclose(votes(forests, 0.3), np.where(first < 0.3, first, whole), atol=1e-7)
