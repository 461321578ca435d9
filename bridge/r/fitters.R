# Fitting from a design matrix, for refits and for calibration. A fitter returns NULL where it is in doubt.

# x %*% coefficients as a plain vector, without the copy that c() would make.
linear_combination <- function(x, coefficients) `dim<-`(x %*% coefficients, NULL)

# No less than the largest in size, and near it. BLAS finds this sooner than max() and min() would.
farthest <- function(values) c(crossprod((values^2)^2))^(1 / 8)

# `full_scale` is the Cholesky diagonal for all rows: a direction that has all but vanished against it is one that
# R's QR might drop.
invert_gram <- function(gram, full_scale, root = tryCatch(chol.default(gram), error = function(condition) NULL)) {
  if (is.null(root)) return(NULL)
  left <- root[seq.int(1L, length(root), nrow(root) + 1L)] / full_scale
  if (isTRUE(min(left) > 1e-2 * max(left))) chol2inv(root)
}

# A well-conditioned basis `z` for the columns of x, with `back` taking its coefficients to those of x.
conditioned_basis <- function(x) {
  gram <- crossprod(x)
  root <- tryCatch(chol.default(gram), error = function(condition) NULL)
  if (is.null(root)) return(NULL)
  conditioning <- rcond(root / rep(sqrt(diag(gram)), each = ncol(x)), triangular = TRUE)
  identity <- diag(ncol(x))
  if (!isTRUE(conditioning > 2e-5)) return(NULL)
  if (conditioning > 1e-2) return(list(z = x, back = identity, gram = gram, scale = diag(root)))
  back <- backsolve(root, identity)
  z <- x %*% back
  list(z = z, back = back, gram = crossprod(z), scale = rep(1, ncol(x)))
}

# BLAS is slow on a narrow matrix, where it pays to multiply each pair of columns once, if the products fit in the
# cache and are used often enough. NULL where it does not.
pair_products <- function(z, reused = FALSE) {
  size <- ncol(z)
  if (size > (if (reused) 12 else 6) || length(z) * size > 4e6) return(NULL)
  z[, sequence(seq_len(size)), drop = FALSE] * z[, rep.int(seq_len(size), seq_len(size)), drop = FALSE]
}

# A function from row weights to t(z) %*% diag(weights) %*% z.
weighted_gram <- function(z, pairs = pair_products(z)) {
  if (is.null(pairs)) return(function(weights) crossprod(z * sqrt(weights)))
  size <- ncol(z)
  first <- rep.int(seq_len(size), size)
  second <- rep(seq_len(size), each = size)
  pair_at <- choose(pmax.int(first, second), 2) + pmin.int(first, second)
  function(weights) `dim<-`(crossprod(pairs, weights)[pair_at], c(size, size))
}

# Under separation the deviance settles while some linear predictors still move by about this much a step, or more.
moving_step <- 0.05
is_moving <- function(moved) farthest(moved) > moving_step && max(abs(moved)) > moving_step

cox_fit <- function(x, time, event, strata, offset, weights, ties) {
  survival::coxph.fit(
    x, cbind(time, event), strata, offset, NULL, cox_control(), weights, ties, NULL,
    resid = FALSE, nocenter = NULL
  )
}

cox_control <- local({
  control <- NULL
  function() control %||% (control <<- survival::coxph.control())
})

# survfit.coxph's cumulative hazard at a risk score of 1; NA past the follow-up. Rows must come sorted by time.
cumulative_hazard <- function(time, event, weights, risk, ties, horizons) {
  weighted_risk <- if (is.null(weights)) risk else weights * risk
  deaths <- which(event == 1 & time <= max(horizons))
  death_times <- time[deaths]
  at_risk <- cumsum(rev(weighted_risk))[length(time) - findInterval(death_times, time, left.open = TRUE)]
  jumps <- if (is.null(weights)) rep(1, length(deaths)) else weights[deaths]
  if (ties == "efron" && is.unsorted(death_times, strictly = TRUE)) {
    first <- findInterval(death_times, death_times, left.open = TRUE) + 1L
    last <- findInterval(death_times, death_times)
    tied_mean <- function(values) {
      onward <- c(rev(cumsum(rev(values))), 0)
      (onward[first] - onward[last + 1L]) / (last - first + 1L)
    }
    at_risk <- at_risk - (seq_along(deaths) - first) * tied_mean(weighted_risk[deaths])
    jumps <- tied_mean(jumps)
  }
  hazard <- c(0, cumsum(jumps / at_risk))[findInterval(horizons, death_times) + 1L]
  replace(hazard, horizons > time[length(time)], NA)
}
