"""A soft sensor, as training leaves it: what a tag should read given its inputs."""

from dataclasses import dataclass

from loadlens.monitor.sensor_checks import SensorChecks
from loadlens.monitor.soft_sensors.input_profile import InputProfile
from loadlens.monitor.soft_sensors.regression import Regression
from loadlens.monitor.soft_sensors.states import StateRules


@dataclass(frozen=True)
class SoftSensor:
    name: str
    target: str
    inputs: tuple[str, ...]
    checks: SensorChecks
    """Of the target, then each input."""
    profile: InputProfile
    regression: Regression
    rules: StateRules
    rmse: float
    coverage: float
    """This and `rmse` are of the last quarter of the training rows, for the same recipe fitted on the rest."""
    notes: tuple[str, ...]

    def __post_init__(self) -> None:
        shape = self.profile.feature_shape
        sizes_match = (
            shape == self.regression.slopes.shape and shape[1] == len(self.inputs) == len(self.checks.jump) - 1
        )
        if not sizes_match or (self.rules.witness and self.rules.witness.tag not in self.inputs):
            raise ValueError(f"the parts of soft sensor '{self.name}' do not match")

    @property
    def off_below(self) -> float | None:
        return self.rules.off_below
