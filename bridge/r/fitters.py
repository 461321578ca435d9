"""The R fitters that the metrics and the models share."""

from .session import Script

FITTERS = Script(__file__, "fitters.R")
