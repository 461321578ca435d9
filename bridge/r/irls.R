# glm.fit's iterations and stopping rule, with the normal equations in place of its QR.

canonical_links <- c(binomial = "logit", quasibinomial = "logit", poisson = "log", quasipoisson = "log")
can_separate <- function(family) family$family %in% names(canonical_links)
is_canonical <- function(family) can_separate(family) && canonical_links[[family$family]] == family$link

# A way to take steps: from the working weights and residuals to the step and the deviance that it should save.
cholesky_steps <- function(z, full_scale, gram_at = weighted_gram(z)) {
  function(working, residual, ...) {
    inverse <- invert_gram(gram_at(working), full_scale)
    if (is.null(inverse)) return(NULL)
    score <- crossprod(z, residual)
    step <- inverse %*% score
    list(step = step, saving = sum(score * step), inverse = inverse, score = score)
  }
}

# `weights` and `offset` may be NULL. `close` says that a decision to stop or go on was within a tenth of its limit.
irls <- function(z, y, weights, offset, family, eta, step_from, mu = family$linkinv(eta)) {
  canonical <- is_canonical(family)
  weights <- weights %||% 1
  deviance_at <- function(mu) sum(family$dev.resids(y, mu, weights))
  likely_most <- 0.1 + if (length(weights) == 1L) 2 * length(y) + 30 * sum(y) else 2 * sum(weights) + 30 * c(crossprod(weights, y))
  close <- FALSE
  for (iteration in 1:25) {
    if (canonical) {
      working <- family$variance(mu) * weights
      residual <- (y - mu) * weights
    } else {
      slope <- family$mu.eta(eta)
      ratio <- slope / family$variance(mu) * weights
      working <- slope * ratio
      residual <- (y - mu) * ratio
    }
    # The first eta need not lie in the span of z; after that, solving for the step is cheaper and more exact.
    if (iteration == 1L) residual <- residual + working * if (is.null(offset)) eta else eta - offset
    solved <- step_from(working, residual, iteration, eta)
    if (is.null(solved)) return(NULL)
    coefficients <- if (iteration == 1L) solved$step else coefficients + solved$step
    previous_eta <- eta
    eta <- linear_combination(z, coefficients)
    if (!is.null(offset)) eta <- eta + offset
    if (!canonical) {
      previous <- if (iteration == 1L) deviance_at(mu) else deviance
      mu <- family$linkinv(eta)
      if (!(family$valideta(eta) && family$validmu(mu))) return(NULL)
      deviance <- deviance_at(mu)
      change <- abs(deviance - previous) / (0.1 + abs(deviance))
    } else {
      # The saving is all but the change in deviance, which costs half an iteration. So the deviance is found only
      # once it could decide. Its size is guessed till then, and the guess is checked afterwards.
      change <- Inf
      if (iteration > 1L && solved$saving < 2e-8 * likely_most) {
        deviance <- deviance_at(mu)
        if (!isTRUE(0.1 + deviance < likely_most)) return(NULL)
        change <- solved$saving / (0.1 + abs(deviance - solved$saving))
        if (change > 5e-9 && change < 2e-8) {
          reached <- deviance_at(family$linkinv(eta))
          change <- abs(reached - deviance) / (0.1 + abs(reached))
        }
      }
      if (!isTRUE(change < 1e-8)) mu <- family$linkinv(eta)
    }
    if (is.na(change)) return(NULL)
    close <- close || abs(change - 1e-8) < 1e-9
    if (change < 1e-8) {
      if (iteration > 1L && can_separate(family) && is_moving(eta - previous_eta)) return(NULL)
      return(list(coefficients = coefficients, eta = eta, inverse = solved$inverse, close = close))
    }
  }
  NULL
}
