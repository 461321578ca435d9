# Models that regress the outcome on a prediction. Each returns NULL where it has no finite answer.

logistic_family <- binomial()

# The slope and its standard error.
logistic_slope <- function(logit, y, weights) {
  z <- cbind(1, logit - mean(logit))
  steps <- cholesky_steps(z, c(1, sd(logit)))
  # The prediction itself is the nearest start; glm's own is the safe one.
  fit <- irls(z, y, weights, NULL, logistic_family, logit, steps) %||%
    irls(z, y, weights, NULL, logistic_family, qlogis((y + 0.5) / 2), steps)
  if (!is.null(fit)) c(fit$coefficients[2], sqrt(fit$inverse[4]))
}

converged_cox <- function(x, time, event, weights) {
  fit <- tryCatch(cox_fit(x, time, event, NULL, NULL, weights, "efron"), warning = function(condition) NULL)
  if (!is.null(fit) && !anyNA(fit$coefficients)) fit
}

cox_slope <- function(x, time, event, weights) {
  fit <- converged_cox(cbind(x), time, event, weights)
  if (!is.null(fit)) c(fit$coefficients, sqrt(fit$var))
}

# The observed risk at each of `at`, from a Cox model on a restricted cubic spline of x. Follow-up is cut at the
# horizon, since later events say nothing of the risk by then.
cox_smooth <- function(x, time, event, weights, horizon, at) {
  sorted <- order(time)
  event <- (event * (time <= horizon))[sorted]
  time <- pmin.int(time, horizon)[sorted]
  weights <- weights[sorted]
  knots <- quantile(x, c(0.1, 0.5, 0.9), names = FALSE)
  basis <- if (min(diff(knots)) > 1e-6) function(x) three_knot_spline(x, knots) else cbind
  columns <- basis(x)
  fit <- converged_cox(columns[sorted, , drop = FALSE], time, event, weights) %||% {
    basis <- cbind
    columns <- basis(x)
    converged_cox(columns[sorted, , drop = FALSE], time, event, weights)
  }
  if (is.null(fit)) return(NULL)
  hazard <- cumulative_hazard(time, event, weights, exp(fit$linear.predictors), "efron", horizon)
  if (!identical(at, x)) columns <- basis(at)
  -expm1(-hazard * exp(linear_combination(columns, fit$coefficients) - sum(fit$coefficients * fit$means)))
}

three_knot_spline <- function(x, knots) {
  cube <- function(knot) {
    past <- (x > knot) * (x - knot)
    past * past * past
  }
  share <- (knots[3] - knots[1]) / (knots[3] - knots[2])
  cbind(x, cube(knots[1]) - share * cube(knots[2]) + (share - 1) * cube(knots[3]))
}

# lowess has no weights, so weighted rows get loess with the same span and degree.
binary_smooth <- function(p, y, weights, at) {
  if (!is.null(weights)) {
    fit <- loess(y ~ p, weights = weights, span = 2 / 3, degree = 1, control = loess.control(statistics = "none"))
    return(predict(fit, pmin(pmax(at, min(p)), max(p))))
  }
  sorted <- order(p)
  smooth <- lowess(p[sorted], y[sorted], iter = 0)
  if (identical(at, p)) return(replace(p, sorted, smooth$y))
  distinct <- c(TRUE, diff(smooth$x) > 0)
  approx(smooth$x[distinct], smooth$y[distinct], at, rule = 2, ties = "ordered")$y
}
