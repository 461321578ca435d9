# Steps for a split that differs little from all rows, as in a large table or under leave-one-out. Each of glm's steps
# is refined from the one that the fit to all rows took, with that fit's inverse. Only canonical links are guided.

most_unlikeness <- 0.1

# The steps of the fit to all rows. `fit_by` runs irls on them, given a way to take steps.
glm_guide <- function(z, full_scale, gram_at, fit_by) {
  take_step <- cholesky_steps(z, full_scale, gram_at)
  steps <- list()
  fit <- fit_by(function(working, residual, iteration) {
    solved <- take_step(working, residual, iteration)
    if (!is.null(solved)) steps[[iteration]] <<- c(solved, list(move = linear_combination(z, solved$step)))
    solved
  })
  if (is.null(fit)) return(NULL)
  moves <- vapply(steps, function(each) max(abs(each$move)), 0)
  sizes <- sqrt(vapply(steps, `[[`, 0, "saving"))
  # From a step's size, in the metric of the cross-products, to the most that it moves a linear predictor.
  reach <- max(moves / sizes, na.rm = TRUE)
  gains <- rev(cumprod(rev(c(reach * sizes[-1], 1))))
  allowed <- pmin(most_drift / (2 * length(steps) * reach * gains), 1e-3 * c(sizes[-1], Inf))
  list(steps = steps, reach = reach, allowed = allowed, working = fit$working, root = chol(fit$inverse))
}

# NULL where the split is too unlike all rows to gain, or where the result could be over `most_drift` from glm's.
guided_fit <- function(guide, z, counts, fit_by) {
  left_out <- which(counts == 0L)
  lost <- guide$root %*% tcrossprod(crossprod(z[left_out, , drop = FALSE] * sqrt(guide$working[left_out])), guide$root)
  kept <- 1 - range(eigen(lost, symmetric = TRUE, only.values = TRUE)$values)
  share <- mean(kept)
  # Its own coefficients change the split's cross-products by about as much again.
  unlikeness <- 3 * (kept[1] - share) / share
  if (!isTRUE(unlikeness < most_unlikeness)) return(NULL)
  drift <- 0
  fit <- fit_by(function(working, residual, iteration) {
    known <- min(iteration, length(guide$steps))
    taken <- guide$steps[[known]]
    inverse <- taken$inverse / share
    times <- function(step) crossprod(z, working * (z %*% step))
    allowed <- function(size) min(guide$allowed[known], 0.01 * size + 1e-4 * guide$allowed[known])
    solved <- if (known == iteration) {
      refined_step(crossprod(z, residual - working * taken$move), inverse, times, unlikeness, allowed, taken)
    } else {
      refined_step(crossprod(z, residual), inverse, times, unlikeness, allowed)
    }
    if (!is.null(solved)) drift <<- drift * guide$reach * sqrt(solved$saving) + solved$error
    solved
  })
  if (!is.null(fit) && !fit$close && drift * guide$reach <= most_drift) fit
}
