kinds$glm <- list(
  bind = function(model) {
    options <- model$options
    model$family <- do.call(options$family, c(list(link = options$link), variance = options$variance))
    bind_regression(model, glm_solver, c("nearby", "guided", "direct"))
  },
  fit = function(model, data, horizons) {
    fitted <- linear_fitted(model, fit_glm(model, data), data)
    fitted$predictor$link <- model$family$link
    fitted$notes$separation <- separated_terms(fitted$fit, fitted$design$x)
    c(fitted, list(predictions = linear_table(fitted$predictor, fitted$eta)))
  },
  predict = predict_linear,
  describe = function(model, fitted, data) {
    fit <- fitted$fit
    family <- model$family
    fixed <- family$family %in% c("binomial", "poisson")
    spread <- if (fixed) 1 else sqrt(sum(fit$weights * fit$residuals^2) / fit$df.residual)
    ratio <- switch(family$link,
      logit = "odds",
      log = if (model$outcome == "binary") "risk" else if (endsWith(family$family, "poisson")) "rate" else "mean"
    )
    c(
      describe_linear(fitted$predictor, fitted$design$term, spread * unscaled_se(fit), if (fixed) Inf else fit$df.residual),
      likelihood_criteria(fit, family$family),
      list(ratio = ratio, coefficient_interval = if (fixed) "wald" else "t")
    )
  }
)

# Large weights put glm's binomial start so near 0 and 1 that it can diverge and still report convergence.
fit_glm <- function(model, data) {
  fitter <- bquote(glm(family = .(model$family)))
  if (!is.null(data$.weights) && endsWith(model$family$family, "binomial")) {
    trial <- suppressWarnings(formula_fit(model, data, fitter))
    if (!trial$converged || trial$deviance > trial$null.deviance * (1 + 1e-8)) fitter$mustart <- quote((.y + 0.5) / 2)
  }
  formula_fit(model, data, fitter)
}

# The terms whose estimates would go on growing: one more step of the fit still moves them.
separated_terms <- function(fit, x) {
  family <- fit$family
  if (!can_separate(family) || family$link %in% c("identity", "sqrt") || !fit$rank) return(NULL)
  weights <- fit$prior.weights * family$mu.eta(fit$linear.predictors)^2 / family$variance(fit$fitted.values)
  # Separation leaves a trace: fitted values at the edge. Without one, the extra step can be saved.
  if (min(family$variance(fit$fitted.values)) > 1e-3) return(NULL)
  x <- x[, !is.na(coef(fit)), drop = FALSE]
  step <- lm.wfit(x, fit$residuals, weights, tol = 1e-12)$coefficients
  step[is.na(step)] <- 0
  if (!is_moving(linear_combination(x, step))) return(NULL)
  reach <- abs(step) * apply(abs(x), 2, max)
  names(step)[reach > 0.01 * min(max(reach), 1)]
}
