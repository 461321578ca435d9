# Newton steps found by refinement, which passes over the design twice where a cross-product passes once a column.
#
# Such a step is not quite R's. For a logit, log or Cox model, an error made before a step is at most multiplied by the
# most that the step moves a linear predictor, so the errors can be followed to the end. That is the drift.
# A step's `size` is in the metric of the information, and `reach` takes a size to the most that it moves a row.

most_drift <- 5e-9

# No less than the largest in size, and near it. BLAS finds this sooner than max() and min() would.
farthest <- function(values) c(crossprod((values^2)^2))^(1 / 8)

# Solves information %*% step = score. `inverse` is near the information's own, by the share `unlikeness` at least,
# and `times` multiplies by the information. `start` may be a guess, with what is `left` of the score in its place.
# `allowed` takes the step's size to the error that will do. NULL where that is too slow in coming.
refined_step <- function(left, inverse, times, unlikeness, allowed, start = list(step = 0, saving = 0)) {
  step <- start$step
  previous <- sqrt(start$saving)
  for (refinement in 1:8) {
    correction <- inverse %*% left
    step <- step + correction
    size <- sqrt(sum(left * correction))
    if (refinement == 1L) saving <- if (previous > 0) sum(step * solve(inverse, step)) else size^2
    if (!is.finite(saving)) return(NULL)
    error <- size * if (size < previous) max(unlikeness, size / previous) else 1
    if (error <= allowed(sqrt(saving))) return(list(step = step, saving = saving, error = error))
    left <- left - times(correction)
    previous <- size
  }
  NULL
}
