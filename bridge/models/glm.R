kinds$glm <- list(
  bind = function(model) {
    options <- model$options
    model$family <- do.call(options$family, c(list(link = options$link), variance = options$variance))
    bind_regression(model, glm_solver)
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
  if (max(abs(x %*% step)) <= moving_step) return(NULL)
  reach <- abs(step) * apply(abs(x), 2, max)
  names(step)[reach > 0.01 * min(max(reach), 1)]
}

glm_solver <- function(design, model, reused) {
  basis <- conditioned_basis(design$x)
  if (is.null(basis)) return(NULL)
  family <- model$family
  y <- model$data$.y
  weights <- model$data$.weights
  start <- list2env(list(y = y, nobs = length(y), weights = weights %||% rep(1, length(y)), family = family))
  start$start <- start$etastart <- start$mustart <- NULL
  suppressWarnings(eval(family$initialize, start))
  eta <- family$linkfun(start$mustart)
  mu <- family$linkinv(eta)
  z <- basis$z
  delayedAssign("gram_at", weighted_gram(z, reused))
  fit_with <- function(weights) function(step_from) irls(z, y, weights, design$offset, family, eta, step_from, mu)
  delayedAssign("guide", glm_guide(z, basis$scale, gram_at, fit_with(weights)))
  can_guide <- reused && is_canonical(family) && ncol(z) > fewest_guided_columns && nrow(z) > 100 * ncol(z)
  function(train, horizons) {
    counts <- tabulate(train, length(y))
    # With few rows left out, weights of zero cost less than copying the others.
    in_place <- max(counts) == 1L && length(train) >= 0.75 * length(y)
    if (in_place) {
      fit_by <- fit_with(if (is.null(weights)) as.double(counts) else counts * weights)
      fit <- if (can_guide && !is.null(guide)) guided_fit(guide, z, counts, fit_by)
      fit <- fit %||% fit_by(cholesky_steps(z, basis$scale, gram_at))
    } else {
      rows <- which(counts > 0L)
      own <- z[rows, , drop = FALSE]
      own_weights <- if (length(rows) == length(train)) weights[rows] else counts[rows] * weights[rows] %||% 1
      fit <- irls(own, y[rows], own_weights, design$offset[rows], family, eta[rows], cholesky_steps(own, basis$scale), mu[rows])
    }
    if (is.null(fit) || near_edge(family, fit$eta)) return(NULL)
    list(link = family$link, coefficients = basis$back %*% fit$coefficients, eta = if (in_place) fit$eta)
  }
}

fewest_guided_columns <- 8

# glm.fit warns of fitted values this near the edge, and the warning must be seen.
near_edge <- function(family, eta) {
  edge <- 10 * .Machine$double.eps
  mu <- family$linkinv(c(min(eta), max(eta)))
  switch(family$family, binomial = any(mu < edge | mu > 1 - edge), poisson = any(mu < edge), FALSE)
}
