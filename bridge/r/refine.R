# Newton steps found by refinement, which passes over the design twice where a cross-product passes once a column.
#
# Such a step is not quite R's. For a logit, log or Cox model, an error made before a step is at most multiplied by the
# most that the step moves a linear predictor, so the errors can be followed to the end. That is the drift.
# A step's `size` is in the metric of the information, and `reach` takes a size to the most that it moves a row.

most_drift <- 5e-9

# Seeks the step that leaves nothing of the score: `left_after` says what a step leaves, and `left` is what `start`
# does. `inverse` is off the information's own by the share `unlikeness` at least. `allowed` takes the step's size to
# the error that will do. NULL where that is too slow in coming.
refined_step <- function(left, left_after, inverse, unlikeness, allowed, start = list(step = 0, saving = 0)) {
  step <- start$step
  previous <- sqrt(start$saving)
  for (refinement in 1:8) {
    if (refinement > 1L) left <- left_after(step)
    correction <- inverse %*% left
    step <- step + correction
    size <- sqrt(sum(left * correction))
    if (refinement == 1L) saving <- if (previous > 0) sum(step * solve(inverse, step)) else size^2
    if (!is.finite(size + saving)) return(NULL)
    error <- size * if (size < previous) max(unlikeness, size / previous) else 1
    if (error <= allowed(sqrt(saving))) return(list(step = step, saving = saving, error = error))
    previous <- size
  }
  NULL
}
