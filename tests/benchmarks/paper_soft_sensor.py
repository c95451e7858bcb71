"""The second paper's five variants, then the product's three recipes, on public and simulated data.

python -m tests.benchmarks.paper_soft_sensor [variants] [recipes]
"""

import sys
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeCV
from sklearn.manifold import MDS
from sklearn.preprocessing import StandardScaler

from loadlens import KPCABaggingGMR, read_export
from loadlens.base.clock import DAY_MS
from loadlens.historian.gridding import to_rows
from loadlens.historian.rows import Rows
from loadlens.methods.bagged_gmr import fit_bagged_gmr
from loadlens.monitor.results import SensorState
from loadlens.monitor.soft_sensor_options import SoftSensorOptions
from loadlens.monitor.stages import Stages
from loadlens.plant.site import Site
from loadlens.plant.site_file import read_site
from loadlens.simulator.simulation import DEFAULT_START_MS, simulate
from loadlens.training.soft_sensors.fit import fit_soft_sensor
from tests.benchmarks.paper_load_deviation_data import CASES
from tests.benchmarks.tables import print_table

TRAINING_ROWS, TEST_ROWS = 350, 50
SEEDS = range(10)
PAPER = KPCABaggingGMR()


@dataclass(frozen=True)
class Case:
    """The site's first soft sensor is the one tried."""

    site: Site
    train: Rows
    test: Rows
    truth: np.ndarray


def public_case(name):
    site = read_site(CASES / name / "site.toml")
    train, test, truth = (
        to_rows(read_export(CASES / name / f"{part}.csv", site).samples, site) for part in ("train", "test", "truth")
    )
    return Case(site, train, test, truth.column(site.soft_sensor[0].target))


def simulated_case():
    """Four weeks of a healthy demo mill, and the week after them with another seed."""
    train = simulate(8100, 28, mix="healthy")
    test = simulate(8101, 7, mix="healthy", start_ms=DEFAULT_START_MS + 28 * DAY_MS)
    site = train.site.model_copy(update={"soft_sensor": train.site.soft_sensor[2:3]})
    return Case(site, train.rows, test.rows, test.rows.column(site.soft_sensor[0].target))


def with_kernel(train, target, test, seed, **settings):
    return KPCABaggingGMR(random_state=seed, **settings).fit(train, target).predict(test)


def bagged(train, target, test, seed):
    regression = fit_bagged_gmr(
        train,
        target,
        members=PAPER.n_members,
        sample_share=PAPER.sample_share,
        bootstrap=True,
        gaussians=None,
        regularization=PAPER.regularization,
        fusion="bayes",
        random=np.random.default_rng(seed),
    )
    return regression.predict(test)[0]


def with_pca(train, target, test, seed):
    pca = PCA(PAPER.contribution).fit(train)
    return bagged(pca.transform(train), target, pca.transform(test), seed)


def with_mds(train, target, test, seed):
    """Metric scaling, since the classical kind is PCA. It cannot place new rows, so it sees the test inputs too."""
    dimensions = PCA(PAPER.contribution).fit(train).n_components_
    placed = MDS(dimensions, init="classical_mds", max_iter=50).fit_transform(np.vstack([train, test]))
    return bagged(placed[: len(train)], target, placed[len(train) :], seed)


def with_ridge(train, target, test, _seed):
    return RidgeCV(np.logspace(-2, 4, 13)).fit(train, target).predict(test)


VARIANTS = {
    "I. KPCA-GMR": partial(with_kernel, n_members=1, sample_share=1, bootstrap=False),
    "II. PCA-Bagging-GMR": with_pca,
    "III. MDS-Bagging-GMR": with_mds,
    "IV. KPCA-Bagging-GMR, mean fusion": partial(with_kernel, fusion="mean"),
    "V. KPCA-Bagging-GMR, Bayesian fusion": with_kernel,
    "V with the distance squared": partial(with_kernel, squared=True),
    "Ridge regression": with_ridge,
}


def draws(case, shuffled):
    """For each seed, 400 successive running rows: the last 50 are tested, or any 50 if shuffled."""
    sensor = case.site.soft_sensor[0]
    table = case.train.matrix((sensor.target, *sensor.inputs))
    table = table[np.isfinite(table).all(axis=1) & (table[:, 0] > table[:, 0].max() / 2 * case.site.is_simulated)]
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        drawn = table[random.integers(len(table) - TRAINING_ROWS - TEST_ROWS) :][: TRAINING_ROWS + TEST_ROWS]
        train, test = np.split(random.permutation(drawn) if shuffled else drawn, [TRAINING_ROWS])
        scaler = StandardScaler().fit(train[:, 1:])
        yield (scaler.transform(train[:, 1:]), train[:, 0], scaler.transform(test[:, 1:]), seed), test[:, 0]


def variant_cell(variant, case, shuffled):
    """Mean RMSE (Eq. 16) with its standard deviation over the draws, and mean correlation (Eq. 17)."""
    pairs = [(variant(*given), truth) for given, truth in draws(case, shuffled)]
    rmses = [np.sqrt(np.mean((said - truth) ** 2)) for said, truth in pairs]
    correlation = np.mean([np.corrcoef(said, truth)[0, 1] for said, truth in pairs])
    return f"{np.mean(rmses):.3g} ± {np.std(rmses, ddof=1):.2g}, {correlation:.1%}"


def recipe_cell(recipe, case):
    """RMSE, the share of rows inside the band, and the band's width in RMSEs, while the machine runs."""
    options, healthy = SoftSensorOptions(recipe), np.ones(len(case.train), bool)
    sensor = fit_soft_sensor(case.site.soft_sensor[0], case.train, healthy, case.site, options)
    parts = [pd.DataFrame(batch.predictions.columns()) for batch in Stages(case.site, (sensor,)).batches(case.test)]
    said = pd.concat(parts).rename(columns=lambda name: name.rpartition(":")[2]).assign(truth=case.truth)
    said = said[~said.state.isin([SensorState.OFF, SensorState.STARTING, SensorState.BAD_SENSOR]) & said.truth.notna()]
    rmse = np.sqrt(np.mean((said.predicted - said.truth) ** 2))
    return (
        f"{rmse:.3g}, {said.truth.between(said.low, said.high).mean():.0%}, {np.mean(said.high - said.low) / rmse:.1f}"
    )


def main(tables):
    names = ("mill-forward", "mill-shift", "sulfur-unit", "gas-turbine") if CASES.is_dir() else ()
    cases = {name: public_case(name) for name in names} | {"demo mill (simulated)": simulated_case()}
    if "variants" in tables:
        sources = [case for name, case in cases.items() if name != "mill-shift"]  # it is the same mill
        columns = [name for name in cases if name != "mill-shift"]
        for heading, shuffled in ("Shuffled", True), ("Forward", False):
            lines = ([name, *(variant_cell(one, case, shuffled) for case in sources)] for name, one in VARIANTS.items())
            print_table([heading, *columns], lines)
    if "recipes" in tables:
        recipes = "default", "linear", "published"
        lines = ([name, *(recipe_cell(recipe, case) for recipe in recipes)] for name, case in cases.items())
        print_table(["Data", *recipes], lines)


if __name__ == "__main__":
    main(sys.argv[1:] or ["variants", "recipes"])
