"""Runs models over plans: estimates, intervals, paired differences and the verdict."""
