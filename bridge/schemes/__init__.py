"""Ways to validate. Each file holds one scheme: its options, its splits and how its scores combine."""

from .base import Scheme
from .bootstrap import Bootstrap
from .external import External
from .holdout import Holdout
from .kfold import KFold
from .leave_centre_out import LeaveCentreOut
from .loocv import LeaveOneOut

__all__ = ["SCHEMES", "Bootstrap", "External", "Holdout", "KFold", "LeaveCentreOut", "LeaveOneOut", "Scheme"]

# In the order in which selection prefers them.
SCHEMES: dict[str, type[Scheme]] = {
    scheme.scheme: scheme for scheme in (KFold, LeaveOneOut, LeaveCentreOut, Bootstrap, Holdout, External)
}
