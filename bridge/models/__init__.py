"""Kinds of model. Each has one Python file for its options and one R file that fits, predicts and describes."""

from .base import Kind
from .coxph import Coxph
from .estimator import Estimator
from .forest import Forest
from .glm import Glm
from .lasso import Lasso
from .lm import Lm
from .nnet import Nnet
from .robust_cox import RobustCox

__all__ = ["KINDS", "Kind"]

KINDS: dict[str, type[Kind]] = {kind.kind: kind for kind in (Lm, Glm, Coxph, Lasso, RobustCox, Forest, Nnet, Estimator)}
