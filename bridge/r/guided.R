# Fits to a split that differs little from all rows, as in a large table or under leave-one-out. The guide is the path
# of the fit to all rows. Only canonical links are guided, and each fit is NULL where it could be `most_drift` off glm's.

most_unlikeness <- 0.03

# `problem` holds what irls needs of all rows, with `gram_at`, and `fit` to run it on any weights.
glm_guide <- function(problem) {
  z <- problem$z
  family <- problem$family
  weights <- problem$weights %||% 1
  # A logistic model's first working weights are all the same.
  gram_at <- function(working) {
    if (working[1] == working[2] && all(working == working[1])) problem$gram * working[1] else problem$gram_at(working)
  }
  take_step <- cholesky_steps(z, problem$scale, gram_at)
  steps <- list()
  fit <- problem$fit(problem$weights, function(working, residual, iteration, eta) {
    solved <- take_step(working, residual)
    steps[[iteration]] <<- c(solved, list(working = working, residual = residual, eta = eta))
    solved
  })
  count <- length(steps)
  if (is.null(fit) || count < 2L) return(NULL)
  mu <- family$linkinv(fit$eta)
  residual <- (problem$y - mu) * weights
  score <- crossprod(z, residual)
  steps[[1]]$eta <- problem$offset %||% 0
  steps[[count + 1L]] <- list(eta = fit$eta, residual = residual, score = score)
  # Each step after the first is made of what the one before did not foresee in each row's residual.
  unforeseen <- matrix(0, nrow(z), count)
  for (at in seq_len(count)) {
    step <- steps[[at]]
    move <- steps[[at + 1L]]$eta - step$eta
    unforeseen[, at] <- steps[[at + 1L]]$residual - step$residual + step$working * move
    steps[[at]] <- c(step[c("step", "saving", "score", "inverse")], list(move = move))
  }
  root <- chol(fit$inverse)
  spans <- linear_combination(tcrossprod(z, root)^2, rep(1, ncol(z)))
  deviances <- family$dev.resids(problem$y, mu, weights)
  list(
    steps = steps[seq_len(count)], sizes = sqrt(vapply(steps[seq_len(count)], `[[`, 0, "saving")),
    coefficients = fit$coefficients, eta = fit$eta, residual = residual, working = step$working,
    root = root, gram = solve(fit$inverse), deviances = deviances, deviance = sum(deviances), reach = sqrt(max(spans)),
    score = score, shortfall = fit$inverse %*% score,
    unforeseen = unforeseen, later_scores = do.call(cbind, lapply(steps[-1], `[[`, "score")),
    most_drift = most_drift / max(1, mu), # a count's mean multiplies the error of its log
    # To be expected of rows left out at random, it grows with the root of their number.
    unlikeness_per_row = sqrt(c(crossprod(spans * step$working)) / length(z))
  )
}

# How the training rows differ from all rows: in their cross-products, and in what makes each later step.
# `limit` is the size of step at which their fit would stop.
compare_with_guide <- function(guide, z, left_out) {
  z <- z[left_out, , drop = FALSE]
  gram <- guide$gram - crossprod(z * sqrt(guide$working[left_out]))
  kept <- range(eigen(guide$root %*% tcrossprod(gram, guide$root), symmetric = TRUE, only.values = TRUE)$values)
  share <- mean(kept)
  unlikeness <- kept[2] / share - 1
  if (!isTRUE(unlikeness < most_unlikeness)) return(NULL)
  size_of <- function(scores) sqrt(colSums((guide$root %*% scores)^2))
  lost <- crossprod(z, guide$unforeseen[left_out, , drop = FALSE])
  list(
    left_out = left_out, z = z, share = share, unlikeness = unlikeness, gram = gram,
    score = guide$score - crossprod(z, guide$residual[left_out]),
    step_unlikeness = size_of(lost - (1 - share) * guide$later_scores) / (share * size_of(guide$later_scores)),
    limit = sqrt(1e-8 * (0.1 + guide$deviance - sum(guide$deviances[left_out])))
  )
}

# glm stops a little short of the optimum. Where that shortfall must be nearly the guide's, the optimum is all that
# need be found. Each step squares the distance left, and so doubles any relative difference between two paths.
nearby_fit <- function(problem, guide, split) {
  inverse <- solve(split$gram)
  start <- list(step = inverse %*% split$score)
  distance <- sqrt(sum(start$step * split$score))
  count <- length(guide$sizes)
  # The most that each step's size can be multiplied by, and last the shortfall's.
  growth <- function(before, own) before^2 * (1 + 2 * own + split$unlikeness)
  spread <- Reduce(growth, split$step_unlikeness, sqrt(1 + distance / guide$sizes[2] / 2), accumulate = TRUE)[count + -1:1]
  last_two <- guide$sizes[count - 1:0] * sqrt(split$share) / split$limit
  stops_alike <- last_two[1] / spread[1] > 1.05 && last_two[2] * spread[2] < 0.95
  shortfall <- guide$reach * sqrt(abs(sum(guide$shortfall * guide$score)))
  spare <- guide$most_drift - shortfall * (spread[3] - 1)
  if (!isTRUE(stops_alike && spare > guide$most_drift / 2 && guide$reach * distance < 0.5)) return(NULL)
  left_after <- function(step) {
    eta <- linear_combination(problem$z, guide$coefficients + step)
    residual <- problem$y - problem$family$linkinv(if (is.null(problem$offset)) eta else eta + problem$offset)
    residual[split$left_out] <- 0
    crossprod(problem$z, if (is.null(problem$weights)) residual else residual * problem$weights)
  }
  # The first correction is half as large, beside the step, as each later one beside the one before.
  start$saving <- (distance / 3)^2
  solved <- refined_step(left_after(start$step), left_after, inverse, 0, function(size) spare / guide$reach, start)
  if (is.null(solved)) return(NULL)
  coefficients <- guide$coefficients + solved$step - guide$shortfall
  list(coefficients = coefficients, left_out_eta = linear_combination(split$z, coefficients) + problem$offset[split$left_out] %||% 0)
}

# Takes glm's own steps, each refined from the guide's, and only as exactly as the later steps make needful.
guided_fit <- function(problem, guide, split, weights) {
  z <- problem$z
  count <- length(guide$steps)
  # An error must not change where the fit stops, nor outlast the steps that follow.
  unnoticed <- 0.02 * pmax(guide$sizes[-1], split$limit)
  gains <- rev(cumprod(rev(c(guide$reach * (guide$sizes[-1] + unnoticed), 1))))
  allowed <- pmin(guide$most_drift / (1.5 * count * guide$reach * gains), c(unnoticed, Inf))
  drift <- 0
  fit <- problem$fit(weights, function(working, residual, iteration, eta) {
    known <- min(iteration, count)
    taken <- guide$steps[[known]]
    left_after <- function(step) crossprod(z, residual - working * linear_combination(z, step))
    # Its own coefficients change the split's cross-products by about as much again as its rows do.
    refine <- function(left, ...) {
      refined_step(left, left_after, taken$inverse / split$share, 2 * split$unlikeness, function(size) allowed[known], ...)
    }
    solved <- if (known == iteration) refine(crossprod(z, residual - working * taken$move), taken) else refine(crossprod(z, residual))
    if (is.null(solved) || drift > 0.04 * max(sqrt(solved$saving), split$limit)) return(NULL)
    drift <<- drift * guide$reach * sqrt(solved$saving) + solved$error
    solved
  })
  if (!is.null(fit) && !fit$close && drift * guide$reach <= guide$most_drift) fit
}
