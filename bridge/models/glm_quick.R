# glm's quick routes.

glm_solver <- function(design, model, reused) {
  # With an offset glm fits the null model too, and under such a link that alone can fail.
  if (!is.null(design$offset) && bounds_eta(model$family)) return(NULL)
  basis <- conditioned_basis(design$x)
  if (is.null(basis)) return(NULL)
  problem <- glm_problem(design, basis, model, reused)
  fractional <- fractional_counts(model$family, problem$y, problem$weights)
  is_guided <- reused && is_canonical(model$family) && nrow(basis$z) * model$thinned_by %||% 1 > 100 * ncol(basis$z)
  # With few columns, a cross-product costs no more than a refinement, and only a nearby fit can gain.
  is_wide <- ncol(basis$z) > 8
  most_expected <- if (is_wide) most_unlikeness else most_unlikeness / 3
  delayedAssign("guide", glm_guide(problem))
  # A nearby fit moves no linear predictor by as much as 1, so the guide's extreme rows can stand for its own.
  delayedAssign("has_extremes", !identical(at_extremes(problem$family, guide$eta, problem$y, 1, margin = 1), character()))
  compared <- function(split) {
    if (!is_guided || !leaves_few_out(split) || is.null(guide)) return(NULL)
    if (guide$unlikeness_per_row * sqrt(length(split$counts) - length(split$train)) > most_expected) return(NULL)
    if (!exists("compared", split, inherits = FALSE)) split$compared <- compare_with_guide(guide, basis$z, split$left_out)
    split$compared
  }
  nearby <- function(split) {
    if (is.null(compared(split)) || has_extremes) return(NULL)
    nearby_fit(problem, guide, split$compared)
  }
  guided <- function(split) {
    if (is.null(compared(split))) return(NULL)
    weights <- split_weights(split, problem$weights)
    with_warnings(guided_fit(problem, guide, split$compared, weights), problem$family, problem$y, weights)
  }
  lapply(c(nearby = nearby, guided = if (is_wide) guided, direct = function(split) direct_fit(problem, split)), function(fitter) {
    function(split, horizons) {
      fit <- fitter(split)
      if (is.null(fit)) return(NULL)
      list(
        link = model$family$link, coefficients = basis$back %*% fit$coefficients,
        notes = list(r_warning = c(if (trains_on_any(split, fractional$rows)) fractional$warning, fit$warnings)),
        eta = if (leaves_few_out(split)) fit$eta, left_out_eta = fit$left_out_eta
      )
    }
  })
}

bounds_eta <- function(family, tried = c(-5, 0, 5)) !(family$valideta(tried) && family$validmu(family$linkinv(tried)))

glm_problem <- function(design, basis, model, reused) {
  family <- model$family
  y <- model$data$.y
  weights <- model$data$.weights
  problem <- list2env(c(
    list(z = basis$z, scale = basis$scale, y = y, weights = weights, offset = design$offset, family = family),
    if (is.null(weights) && identical(model$outcome, "binary")) {
      lapply(glm_start(family, c(0, 1)), `[`, as.integer(y) + 1L)
    } else {
      glm_start(family, y, weights)
    }
  ))
  problem$gram <- basis$gram
  delayedAssign("pairs", pair_products(basis$z, reused), assign.env = problem)
  delayedAssign("gram_at", weighted_gram(basis$z, problem$pairs), assign.env = problem)
  problem$fit <- function(weights, step_from) {
    irls(basis$z, y, weights, design$offset, family, problem$eta, step_from, problem$mu)
  }
  problem
}

glm_start <- function(family, y, weights = NULL) {
  start <- list2env(list(y = y, nobs = length(y), weights = weights %||% rep(1, length(y)), family = family))
  start$start <- start$etastart <- start$mustart <- NULL
  suppressWarnings(eval(family$initialize, start))
  list(mu = start$mustart, eta = family$linkfun(start$mustart))
}

# The rows whose count is not whole, and what glm says of them.
fractional_counts <- function(family, y, weights) {
  if (family$family == "poisson") {
    list(rows = which(abs(y - round(y)) > 1e-9 * pmax.int(y, 1)), warning = "non-integer x")
  } else if (family$family == "binomial" && !is.null(weights)) {
    list(rows = which(abs(y * weights - round(y * weights)) > 0.001), warning = "non-integer #successes in a binomial glm!")
  }
}

# Then weights of zero cost less than copying the other rows.
leaves_few_out <- function(split) !split$has_copies && length(split$train) >= 0.75 * length(split$counts)

direct_fit <- function(problem, split) {
  weights <- split_weights(split, problem$weights)
  if (leaves_few_out(split)) {
    fit <- problem$fit(weights, cholesky_steps(problem$z, problem$scale, problem$gram_at))
    return(with_warnings(fit, problem$family, problem$y, weights))
  }
  rows <- which(split$counts > 0L)
  z <- problem$z[rows, , drop = FALSE]
  y <- problem$y[rows]
  steps <- cholesky_steps(z, problem$scale, weighted_gram(z, if (ncol(z) <= 6) problem$pairs[rows, , drop = FALSE]))
  fit <- irls(z, y, weights[rows], problem$offset[rows], problem$family, problem$eta[rows], steps, problem$mu[rows])
  with_warnings(fit, problem$family, y, 1)
}

with_warnings <- function(fit, family, y, weights) {
  warnings <- if (!is.null(fit)) at_extremes(family, fit$eta, y, weights)
  if (!is.null(warnings)) c(fit, list(warnings = warnings))
}

# What glm.fit would say of fitted values at the edge. NULL where one is far off its outcome, as the limits and the
# rounding in glm.fit's own arithmetic then tell.
at_extremes <- function(family, eta, y, weights, margin = 0) {
  if (!can_separate(family)) return(character())
  is_binomial <- endsWith(family$family, "binomial")
  room <- function(eta) {
    mu <- family$linkinv(eta)
    if (is_binomial) pmin.int(mu, 1 - mu) else mu
  }
  if (min(room(c(min(eta) - margin, max(eta) + margin))) > 1e-7) return(character())
  mu <- family$linkinv(eta)
  left <- pmin.int(room(eta - margin), room(eta + margin))
  at_edge <- left < 10 * .Machine$double.eps & weights > 0
  if (any((at_edge | is_binomial & mu > 0.5 & left < 1e-7 & weights > 0) & abs(y - mu) > 1e-3)) return(NULL)
  if (!any(at_edge) || startsWith(family$family, "quasi")) return(character())
  if (is_binomial) "glm.fit: fitted probabilities numerically 0 or 1 occurred" else "glm.fit: fitted rates numerically 0 occurred"
}
