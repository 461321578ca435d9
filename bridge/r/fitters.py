"""The R fitters that the metrics and the models share."""

from .session import Script

FITTERS = Script(__file__, "fitters.R")
IRLS = Script(__file__, "irls.R", [FITTERS])
_REFINE = Script(__file__, "refine.R")
GUIDED = Script(__file__, "guided.R", [IRLS, _REFINE])
COX_NEWTON = Script(__file__, "cox_newton.R", [FITTERS, _REFINE])
