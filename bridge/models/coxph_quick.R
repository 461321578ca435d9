# coxph's quick routes.

# Below these, coxph.fit is as quick as refined steps.
fewest_refined_columns <- 5
fewest_refined_events <- 300

# Rows are sorted once. Copies of an event must stay apart for Efron's method, but censored ones can be weights.
cox_solver <- function(design, model, reused) {
  if (!ncol(design$x)) return(NULL)
  data <- model$data
  ties <- model$options$ties
  strata <- if (!is.null(design$strata)) match(design$strata, unique(design$strata))
  delayedAssign("sorted", order(strata %||% integer(nrow(data)), data$.time))
  delayedAssign("most_copies", ifelse(data$.y[sorted] == 1, .Machine$integer.max, 1L))
  sorted_rows <- function(split) {
    counts <- split$counts[sorted]
    copies <- if (split$has_copies) pmin.int(counts, most_copies) else counts
    rows <- rep.int(sorted, copies)
    weights <- data$.weights[rows]
    if (length(rows) < length(split$train)) weights <- rep.int(counts / copies, copies) * weights %||% 1
    list(rows = rows, time = data$.time[rows], event = data$.y[rows], weights = weights)
  }
  by_coxph_fit <- function(split, own) {
    if (!any(own$event == 1)) return(NULL)
    x <- design$x[own$rows, , drop = FALSE]
    cox_fit(x, own$time, own$event, strata[own$rows], design$offset[own$rows], own$weights, ties)$coefficients
  }
  lapply(c(if (is.null(strata)) cox_refiner(design, data, ties, reused), by_coxph_fit), function(fitter) {
    function(split, horizons, own = sorted_rows(split)) {
      coefficients <- fitter(split, own)
      if (is.null(coefficients) || anyNA(coefficients)) return(NULL)
      eta <- linear_part(design, coefficients)
      centre <- mean(eta[split$train])
      baseline <- cox_baseline(eta[own$rows], centre, own$time, own$event, own$weights, design$strata[own$rows], ties, horizons)
      c(list(eta = eta), baseline)
    }
  })
}

cox_refiner <- function(design, data, ties, reused) {
  if (ncol(design$x) < fewest_refined_columns || sum(data$.y) < fewest_refined_events) return(NULL)
  sorted <- order(-data$.time, data$.y)
  sorted <- c(sorted[1], sorted)
  basis <- conditioned_basis(design$x[sorted, ] - rep(colMeans(design$x), each = length(sorted)))
  if (is.null(basis)) return(NULL)
  gram_at <- weighted_gram(basis$z, reused)
  event_rows <- which(data$.y[sorted] == 1)
  time <- data$.time[sorted]
  weights <- data$.weights[sorted]
  offset <- if (!is.null(design$offset)) design$offset[sorted] - mean(design$offset)
  function(split, own) {
    copies <- split$counts[sorted]
    copies[1L] <- 0L
    sets <- risk_sets(copies, event_rows, time, weights, ties)
    if (!is.null(sets)) cox_newton(basis, gram_at, offset, sets)
  }
}
