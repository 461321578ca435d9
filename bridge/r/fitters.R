# Fitting from a design matrix, for refits and for calibration. A fitter returns NULL where it is in doubt.

# Solves gram %*% b = right. `full_scale` is the Cholesky diagonal for all rows: a direction that has all but
# vanished against it is one that R's QR might drop.
solve_gram <- function(gram, right, full_scale) {
  root <- tryCatch(chol.default(gram), error = function(condition) NULL)
  if (is.null(root)) return(NULL)
  left <- root[seq.int(1L, length(root), nrow(root) + 1L)] / full_scale
  if (!isTRUE(min(left) > 1e-2 * max(left))) return(NULL)
  chol2inv(root) %*% right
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

canonical_links <- c(binomial = "logit", quasibinomial = "logit", poisson = "log", quasipoisson = "log")

# A function from row weights to t(z) %*% diag(weights) %*% z.
weighted_gram <- function(z) {
  size <- ncol(z)
  if (size > 6L) return(function(weights) crossprod(z * sqrt(weights)))
  # BLAS is slow on a narrow matrix, where it pays to multiply each pair of columns once.
  upper <- which(upper.tri(diag(size), diag = TRUE))
  columns <- lapply(seq_len(size), function(column) z[, column])
  pairs <- Map(`*`, columns[(upper - 1L) %% size + 1L], columns[(upper - 1L) %/% size + 1L])
  pairs <- do.call(cbind, pairs)
  function(weights) `[<-`(matrix(0, size, size), upper, crossprod(pairs, weights)) # chol reads no more
}

# glm.fit's iterations and stopping rule with a Cholesky step. `weights` and `offset` may be NULL.
irls <- function(z, y, weights, offset, family, eta, full_scale) {
  canonical <- identical(unname(canonical_links[family$family]), family$link)
  deviance_at <- function(mu) sum(family$dev.resids(y, mu, weights %||% 1))
  gram_at <- weighted_gram(z)
  mu <- family$linkinv(eta)
  deviance <- deviance_at(mu)
  for (iteration in 1:25) {
    if (canonical) {
      working <- family$variance(mu)
      score <- y - mu
    } else {
      slope <- family$mu.eta(eta)
      ratio <- slope / family$variance(mu)
      working <- slope * ratio
      score <- (y - mu) * ratio
    }
    if (!is.null(weights)) {
      working <- working * weights
      score <- score * weights
    }
    gram <- gram_at(working)
    # The first eta need not lie in the span of z; after that, solving for the step is cheaper and more exact.
    if (iteration == 1L) score <- score + working * (eta - offset %||% 0)
    score <- crossprod(z, score)
    step <- solve_gram(gram, score, full_scale)
    if (is.null(step)) return(NULL)
    coefficients <- if (iteration == 1L) step else coefficients + step
    eta <- z %*% coefficients
    dim(eta) <- NULL
    if (!is.null(offset)) eta <- eta + offset
    previous_mu <- mu
    mu <- family$linkinv(eta)
    if (!canonical && !(family$valideta(eta) && family$validmu(mu))) return(NULL)
    # Under a canonical link, score . step is all but the change in deviance, which costs as much as the rest of
    # an iteration. So the deviance is brought up to date only where it could decide.
    foreseen <- if (canonical && iteration > 1L) sum(score * step)
    if (!is.null(foreseen) && foreseen > 1e-6 * (0.1 + deviance)) next
    previous <- deviance
    deviance <- deviance_at(mu)
    if (!is.finite(deviance)) return(NULL)
    limit <- 1e-8 * (0.1 + abs(deviance))
    change <- foreseen %||% abs(deviance - previous)
    if (!is.null(foreseen) && change > limit / 2 && change < limit * 2) change <- abs(deviance - deviance_at(previous_mu))
    if (change < limit) {
      still_moving <- iteration > 1L && can_separate(family) && max(abs(z %*% step)) > moving_step
      return(if (!still_moving) list(coefficients = coefficients, mu = mu, gram = gram))
    }
  }
  NULL
}

# Under separation the deviance settles while some linear predictors still move by about this much a step, or more.
moving_step <- 0.05
can_separate <- function(family) family$family %in% names(canonical_links)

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
