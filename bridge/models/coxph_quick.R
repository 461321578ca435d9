# coxph's quick routes.

# Below these, coxph.fit is as quick as refined steps.
fewest_refined_columns <- 5
fewest_refined_events <- 300

cox_solver <- function(design, model, reused) {
  if (!ncol(design$x)) return(NULL)
  data <- model$data
  ties <- model$options$ties
  centre_at <- cox_centring(design, data$.weights)
  events <- sum(data$.y) * model$thinned_by %||% 1
  refines <- is.null(design$strata) && ncol(design$x) >= fewest_refined_columns && events >= fewest_refined_events
  refined <- if (refines) by_refined_steps(design, data, ties, centre_at, reused)
  c(refined = refined, direct = by_coxph_fit(design, data, ties, centre_at))
}

# The linear predictor that coxph takes as 0: that of the mean training row, but for columns of only -1, 0 and 1.
cox_centring <- function(design, weights) {
  x <- design$x
  is_coded <- function(values) values == 0 | abs(values) == 1
  # The first rows spare most columns a look at the rest.
  maybe <- which(colMeans(is_coded(x[seq_len(min(nrow(x), 50)), , drop = FALSE])) > 0)
  others <- lapply(maybe, function(column) which(!is_coded(x[, column])))
  function(coefficients, split) {
    for (at in seq_along(maybe)) if (!trains_on_any(split, others[[at]])) coefficients[maybe[at]] <- 0
    mass <- split_weights(split, weights)
    sum(crossprod(x, mass) * coefficients) / sum(mass) + if (is.null(design$offset)) 0 else mean(design$offset[split$train])
  }
}

# Rows are sorted once. Copies of an event must stay apart for Efron's method, but censored ones can be weights.
by_coxph_fit <- function(design, data, ties, centre_at) {
  strata <- if (!is.null(design$strata)) match(design$strata, unique(design$strata))
  delayedAssign("sorted", order(strata %||% integer(nrow(data)), data$.time))
  delayedAssign("is_censored", data$.y[sorted] == 0)
  function(split, horizons) {
    copies <- counts <- split$counts[sorted]
    copies[is_censored & counts > 1L] <- 1L
    rows <- rep.int(sorted, copies)
    weights <- data$.weights[rows]
    if (length(rows) < length(split$train)) weights <- rep.int(counts / copies, copies) * weights %||% 1
    time <- data$.time[rows]
    event <- data$.y[rows]
    fit <- cox_fit(design$x[rows, , drop = FALSE], time, event, strata[rows], design$offset[rows], weights, ties)
    # Only for a column of zeros, as of a level that the rows lack, is it sure that rounding did not decide.
    aliased <- is.na(fit$coefficients)
    if (any(aliased) && any(design$x[rows, aliased] != 0) || !any(event == 1)) return(NULL)
    eta <- linear_part(design, fit$coefficients)
    centre <- centre_at(replace(fit$coefficients, aliased, 0), split)
    baseline <- cox_baseline(eta[rows], centre, time, event, weights, design$strata[rows], ties, horizons)
    c(list(eta = eta, notes = list(aliased = colnames(design$x)[aliased])), baseline)
  }
}

by_refined_steps <- function(design, data, ties, centre_at, reused) {
  sorted <- order(-data$.time, data$.y)
  sorted <- c(sorted[1], sorted)
  means <- colMeans(design$x)
  mean_offset <- mean(design$offset %||% 0)
  basis <- conditioned_basis(design$x[sorted, ] - rep(means, each = length(sorted)))
  if (is.null(basis)) return(NULL)
  basis$widest <- vapply(seq_along(means), function(column) max(abs(basis$z[, column])), 0)
  gram_at <- weighted_gram(basis$z, pair_products(basis$z, reused))
  event_rows <- which(data$.y[sorted] == 1)
  time <- data$.time[sorted]
  weights <- data$.weights[sorted]
  offset <- if (!is.null(design$offset)) design$offset[sorted] - mean_offset
  function(split, horizons) {
    copies <- split$counts[sorted]
    copies[1L] <- 0L
    sets <- risk_sets(copies, event_rows, time, weights, ties)
    fit <- if (!is.null(sets)) cox_newton(basis, gram_at, offset, sets, length(horizons) > 0)
    if (is.null(fit)) return(NULL)
    coefficients <- basis$back %*% fit$coefficients
    centre <- centre_at(coefficients, split)
    if (!length(horizons)) return(list(coefficients = coefficients, centre = centre))
    hazard <- vapply(horizons, function(horizon) sum(fit$jumps[sets$time <= horizon]), 0)
    hazard[horizons > time[match(TRUE, copies > 0L)]] <- NA
    list(coefficients = coefficients, centre = centre, hazard = rbind(hazard * exp(centre - sum(means * coefficients) - mean_offset)))
  }
}
