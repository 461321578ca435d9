"""The R fitters that the metrics and the models share."""

from .session import Script

FITTERS = Script(__file__, "fitters.R", busy=True)
IRLS = Script(__file__, "irls.R", [FITTERS], busy=True)
_REFINE = Script(__file__, "refine.R", busy=True)
GUIDED = Script(__file__, "guided.R", [IRLS, _REFINE])
_RISK_SETS = Script(__file__, "risk_sets.R", busy=True)
COX_NEWTON = Script(__file__, "cox_newton.R", [FITTERS, _REFINE, _RISK_SETS], busy=True)
