"""The first paper's comparison of oversamplers, and its ablations, on public and simulated data.

Needs the `benchmark` extra:  python -m tests.benchmarks.paper_load_deviation [--seeds N] [DATA...]
"""

import argparse
import logging
from dataclasses import astuple
from functools import partial

import numpy as np
import smote_variants
from imblearn.over_sampling import ADASYN, SMOTE, BorderlineSMOTE, RandomOverSampler
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

from loadlens import MLNaNBDOS
from loadlens.methods.metrics import label_set_metrics, per_cause_metrics
from loadlens.methods.mlnanbdos_forest import MLNaNBDOSForest
from tests.benchmarks.paper_load_deviation_data import CASES, Split, public_case, simulated_unit
from tests.benchmarks.tables import print_table

TREES = 50
NEIGHBORS = 5
COLUMNS = (
    *("Micro-F1", "Macro-F1", "Micro-G", "Macro-G", "Micro-AUC", "Macro-AUC", "Hamming"),
    *("Cause macro-F1", "Cause Hamming", "Sets lost"),
)


class ClassByClass(BaseEstimator):
    """Runs a two-class oversampler for each minority class against the rest, as a class's size limits its neighbours.

    A class of one row is left as it is.
    """

    def __init__(self, new_rows, random_state=None):
        self.new_rows = new_rows
        self.random_state = random_state

    def fit_resample(self, X, y):
        sizes = np.bincount(y)
        made = {
            label: self.new_rows(X, y, label, sizes.max() - size, min(NEIGHBORS, size - 1), self.random_state)
            for label, size in enumerate(sizes.tolist())
            if 1 < size < sizes.max()
        }
        return np.vstack([X, *made.values()]), np.append(y, np.repeat(list(made), [*map(len, made.values())]))


def from_imbalanced_learn(sampler, X, y, label, wanted, neighbors, seed):
    setting = {"n_neighbors" if sampler is ADASYN else "k_neighbors": neighbors}
    strategy = {label: np.sum(y == label) + wanted}
    try:
        return sampler(sampling_strategy=strategy, random_state=seed, **setting).fit_resample(X, y)[0][len(X) :]
    except (RuntimeError, ValueError) as refusal:
        # ADASYN makes nothing for a class with no foreign neighbours, or whose shares all round to zero.
        if not any(words in str(refusal) for words in ("Not any neigbours", "No samples will be generated")):
            raise
        return X[:0]


def from_smote_variants(sampler, X, y, label, wanted, _neighbors, seed):
    is_minority = (y == label).astype(int)
    proportion = (wanted + 0.5) / (len(y) - 2 * is_minority.sum())
    return sampler(proportion=proportion, random_state=seed).sample(X, is_minority)[0][len(X) :]


def ablation(noise=False, outliers=False, pairing=False):
    return MLNaNBDOS(remove_noise=noise, remove_outliers=outliers, pair_labels=pairing, keep_classes=False)


SAMPLERS = {
    "No oversampling": "passthrough",
    "ROS": RandomOverSampler(),
    "SMOTE": ClassByClass(partial(from_imbalanced_learn, SMOTE)),
    "Borderline-SMOTE": ClassByClass(partial(from_imbalanced_learn, BorderlineSMOTE)),
    "ADASYN": ClassByClass(partial(from_imbalanced_learn, ADASYN)),
    "Safe-level SMOTE": ClassByClass(partial(from_smote_variants, smote_variants.Safe_Level_SMOTE)),
    "MWMOTE": ClassByClass(partial(from_smote_variants, smote_variants.MWMOTE)),
    "Model 1: bare": ablation(),
    "Model 2: N": ablation(noise=True),
    "Model 3: O": ablation(outliers=True),
    "Model 4: P": ablation(pairing=True),
    "Model 5: N, O": ablation(noise=True, outliers=True),
    "Model 6: N, P": ablation(noise=True, pairing=True),
    "Model 7: O, P": ablation(outliers=True, pairing=True),
    "MLNaNBDOS, published": MLNaNBDOS(keep_classes=False),
    "MLNaNBDOS, default": MLNaNBDOS(),
}


def figures(sampler, split, seed):
    model = MLNaNBDOSForest(sampler, RandomForestClassifier(TREES), random_state=seed)
    said = model.fit(split.train, split.train_causes).predict(split.test)
    over_sets = label_set_metrics(split.test_causes, said, model.label_sets_, model.predict_label_set_proba(split.test))
    per_cause = per_cause_metrics(split.test_causes, said, model.predict_proba(split.test))
    sets_lost = len(model.label_sets_) - len(model.forest_.classes_)
    return *astuple(over_sets), per_cause.macro_f1, per_cause.hamming_loss, sets_lost


def shuffled(split, seed):
    """The training rows alone, split at random: near copies of each test row are then trained on."""
    train, test, train_causes, test_causes = train_test_split(split.train, split.train_causes, random_state=seed)
    return Split(train, train_causes, test, test_causes)


def line(name, results):
    """Mean, and standard deviation over the seeds in units of the last digit."""
    means, spreads = np.mean(results, axis=0), np.std(results, axis=0, ddof=1)
    cells = [f"{mean:.3f} ({1000 * spread:.0f})" for mean, spread in zip(means[:-1], spreads[:-1], strict=True)]
    return name, *cells, f"{means[-1]:.2g}"


def lines(splits):
    for method, sampler in SAMPLERS.items():
        yield line(method, [figures(sampler, split, seed) for seed, split in enumerate(splits)])
    leaky = [figures(MLNaNBDOS(), shuffled(split, seed), seed) for seed, split in enumerate(splits)]
    yield line("Default, on shuffled rows", leaky)


def print_comparison(name, splits):
    print(f"\n### {name}\n")
    for split in {id(split): split for split in splits}.values():
        _, sizes = np.unique(split.train_causes, axis=0, return_counts=True)
        print(f"{len(split.train)} training rows of {split.train.shape[1]} tags in {len(sizes)} label sets", end=" ")
        print(f"of {sizes.min()} to {sizes.max()} rows; {len(split.test)} test rows.")
    print_table(["Method", *COLUMNS], lines(splits))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", default=["tennessee", "hydraulic", "simulated"])
    parser.add_argument("--seeds", type=int, default=3, choices=range(2, 100), metavar="N")
    options = parser.parse_args()
    logging.getLogger("smote_variants").setLevel(logging.ERROR)
    for name in options.data:
        if name == "simulated":
            print_comparison(name, [simulated_unit(seed) for seed in range(options.seeds)])
        elif (CASES / name).is_dir():
            print_comparison(name, [public_case(name)] * options.seeds)
        else:
            print(f"\n{name} is left out, as {CASES / name} is absent.")


if __name__ == "__main__":
    main()
