"""How a soft sensor is trained."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class SoftSensorOptions:
    recipe: Literal["default", "published", "linear"] = "default"
    """`published` is the paper's settings on the present row alone; `linear` switches KPCA-Bagging-GMR off."""
    seed: int = 0
    kernel_width: float = 4.0
    """Sigma, over the total variance of the kernel's inputs. The published recipe keeps the paper's 80."""
    components: int | None = None
    """The most kernel components."""
    gaussians: int | None = None
    """In each mixture. Where this or `components` is None, validation chooses it, or the paper's rules do."""
    members: int = 5
    sample_share: float = 0.6
