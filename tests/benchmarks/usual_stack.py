"""What an analyst would write instead of LoadLens. As a script: python -m tests.benchmarks.usual_stack PICKLE FOLDER"""

import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from gmr import GMM
from sklearn.decomposition import KernelPCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

MEMBERS = 5
SIGMA = 80


class PeerSensor:
    """The usual stack, fused by the mean, which spares it each member's density."""

    def __init__(self, inputs, target, components, gaussians, landmarks=None):
        solver = "dense" if landmarks else "arpack"
        kernel = KernelPCA(components, kernel="rbf", gamma=1 / SIGMA, eigen_solver=solver, random_state=0)
        self.reduce = make_pipeline(StandardScaler(), kernel)
        if landmarks:
            reduced = self.reduce.fit(inputs[:: len(inputs) // landmarks][:landmarks]).transform(inputs)
        else:
            reduced = self.reduce.fit_transform(inputs)
        self.scaler = StandardScaler()
        points = np.column_stack([self.scaler.fit_transform(reduced), target])
        samples = np.random.default_rng(0).choice(points, (MEMBERS, int(0.6 * len(points))))
        self.members = [GMM(gaussians, random_state=0).from_samples(sample, n_iter=20) for sample in samples]

    def predict(self, inputs):
        reduced = self.scaler.transform(self.reduce.transform(inputs))
        return np.mean([member.predict(np.arange(reduced.shape[1]), reduced) for member in self.members], axis=0)


class PeerMonitor:
    """One forest on raw tags, and a `PeerSensor` for each mill's inputs. It finds no events and gives no evidence."""

    def __init__(self, tags, forest, mills):
        self.tags, self.forest, self.mills = tags, forest, mills

    def judge(self, matrix_of):
        currents = [mill.predict(matrix_of(inputs)) for inputs, mill in self.mills.items()]
        return self.forest.predict_proba(matrix_of(self.tags)).argmax(axis=1), currents

    def analyze(self, folder):
        table = pd.read_csv(folder / "export.csv", skiprows=[1, 2], parse_dates=["time"]).fillna(0)
        causes, currents = self.judge(lambda tags: table[list(tags)].to_numpy())
        results = pd.DataFrame(np.hstack(currents)).assign(time=table.time, causes=self.forest.classes_[causes])
        results.to_csv(folder / "peer.csv")


if __name__ == "__main__":
    pickle.loads(Path(sys.argv[1]).read_bytes()).analyze(Path(sys.argv[2]))
