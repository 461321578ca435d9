"""One small model of every kind, for each outcome that it fits."""

import foldbridge as fb
from foldbridge.models import KINDS
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

RESPONSES = {"continuous": "y", "binary": "sick", "survival": "Surv(time, status)"}
_SMALL = {"forest": {"num_trees": 20}, "lasso": {"inner_folds": 3}, "nnet": {"size": 2}}


def model_of(kind, outcome, right, **options):
    formula = f"{RESPONSES[outcome]} ~ {right}"
    if kind == "estimator":
        trees = ExtraTreesClassifier if outcome == "binary" else ExtraTreesRegressor
        return fb.estimator(formula, trees(10, min_samples_leaf=3), **options)
    return KINDS[kind](formula, **_SMALL.get(kind, {}) | options)


def kinds_for(outcome):
    """scikit-learn itself has no survival model."""
    fitting = [kind for kind, each in KINDS.items() if outcome in each.outcomes]
    return [kind for kind in fitting if (kind, outcome) != ("estimator", "survival")]


def every_kind(outcome, right):
    return {kind: model_of(kind, outcome, right) for kind in kinds_for(outcome)}


def selecting_and_tuned(outcome, right):
    regression = {"continuous": "lm", "binary": "glm", "survival": "coxph"}[outcome]
    return {
        "step": model_of(regression, outcome, right, step="aic"),
        "tuned": model_of("forest", outcome, right, min_node_size=[3, 30], inner_folds=3),
    }
