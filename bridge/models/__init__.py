"""Kinds of model. Each has one Python file for its options and one R file that fits, predicts and describes."""

from .base import Kind
from .coxph import Coxph
from .glm import Glm
from .lm import Lm

__all__ = ["KINDS", "Kind"]

KINDS: dict[str, type[Kind]] = {kind.kind: kind for kind in (Lm, Glm, Coxph)}
