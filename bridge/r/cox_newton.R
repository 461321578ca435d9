# coxph.fit's iterations, step-halving and stopping rule, by refined steps, for one stratum with many events.

# `gained` is the events' summed linear predictor.
cox_point <- function(risk, gained, sets) {
  at_risk <- sum_by_set(risk, sets)
  list(risk = risk, at_risk = at_risk, jumps = sets$weight / at_risk, likelihood = gained - crossprod(sets$weight, log(at_risk))[1L])
}

expected_events <- function(point, sets) point$risk * sum_by_row(point$jumps, sets)

# The information is the rows' cross-products less those of each set's mean row. The means are costly, but lie near a
# line in time. Its level comes with the score, and its slope takes one more sum.
slope_of_means <- function(z, point, sets, trend) crossprod(z, point$risk * sum_by_row(point$jumps * trend, sets))

time_trend <- function(weights, total) (cumsum(weights) - (weights + total) / 2) * sqrt(12 / total^3)

distance_from_identity <- function(square) {
  size <- dim(square)[1L]
  sqrt(abs(sum(square * t.default(square)) - 2 * sum(square[seq.int(1L, size * size, size + 1L)]) + size))
}

# The next step from a point, refined with `inverse`. `squares` may be NULL, and then the rows are summed afresh.
cox_step <- function(z, point, sets, score, expected, squares, inverse, allowed) {
  risk <- point$risk
  per_set <- point$jumps / point$at_risk
  shared <- function(risks) risk * sum_by_row(sum_by_set(risks, sets) * per_set, sets)
  left_after <- function(step) {
    if (!is.null(squares)) return(score - squares %*% step + crossprod(z, shared(risk * linear_combination(z, step))))
    moved <- linear_combination(z, step)
    score - crossprod(z, expected * moved - shared(risk * moved))
  }
  refined_step(score, left_after, inverse, 0.01, allowed)
}

# coxph.fit warns of an infinite coefficient by the step that it would take next. Near its limit, it must be asked.
is_unbounded <- function(step, coefficients, basis) {
  control <- cox_control()
  any(2 * abs(basis$back %*% step) > pmax.int(control$toler.inf * abs(basis$back %*% coefficients), control$eps))
}

# The coefficients of the basis and, if `needs_jumps`, the baseline hazard's jump at each set. `basis` is from
# conditioned_basis, with each column's `widest` value, and `gram_at` from weighted_gram. It warns where a coefficient is
# on its way to infinity, as no quick route can then answer.
cox_newton <- function(basis, gram_at, offset, sets, needs_jumps) {
  z <- basis$z
  control <- cox_control()
  events <- sum(sets$weight)
  trend <- time_trend(sets$weight, events)
  allowed <- function(size) if (size * size < 4 * limit) min(most_drift / 8 / reach, size + 1e-300) else 6e-5 * size
  stays_exact <- function(gain) !halvings && (drift * gain + solved$error) * reach <= most_drift
  observed <- crossprod(z, sets$event_mass)
  start <- if (is.null(offset)) 0 else sum(sets$event_mass * offset)
  best <- cox_point(if (is.null(offset)) sets$mass else sets$mass * exp(offset), start, sets)
  coefficients <- halvings <- drift <- reach <- idle_steps <- 0
  move <- Inf
  solved <- list(error = 0)
  for (iteration in seq_len(control$iter.max)) {
    limit <- control$eps * abs(best$likelihood)
    if (!halvings) {
      expected <- expected_events(best, sets)
      level <- crossprod(z, expected)
      squares <- if (move > 0.01) gram_at(expected)
      if (!is.null(squares)) {
        information <- squares - tcrossprod(level) / events - tcrossprod(slope_of_means(z, best, sets, trend))
        # What multiplies an error is the change in the information, which the move only bounds.
        move <- if (iteration > 1L) min(move, 2 * distance_from_identity(inverse %*% information)) else 0
        inverse <- invert_gram(information, basis$scale, chol.default(information)) # an error declines the split too
        if (is.null(inverse)) return(NULL)
        # The steps may hardly move a far-out row that the split leaves out, though their errors do. Half its reach
        # will do, as most_drift is half the error that is allowed.
        if (iteration == 1L) reach <- sqrt(max(inverse[seq.int(1L, length(inverse), ncol(z) + 1L)] * basis$widest^2)) / 2
      }
      drift <- drift * move + solved$error
      solved <- cox_step(z, best, sets, observed - level, expected, squares, inverse, allowed)
      if (is.null(solved)) return(NULL)
      step <- solved$step
      # A step this small is sure to be the last, so the rows need be visited again only for the baseline.
      is_last <- !needs_jumps && iteration > 1L && solved$saving < limit / 100
      if (is_last && stays_exact(reach * sqrt(solved$saving)) && !is_unbounded(step, coefficients, basis)) {
        return(list(coefficients = coefficients + step))
      }
      moved <- linear_combination(z, step)
      move <- farthest(moved)
      reach <- max(reach, move / sqrt(solved$saving), na.rm = TRUE)
      idle_steps <- if (move > 0.9 && solved$saving < 0.2) idle_steps + 1 else 0
      if (idle_steps == 2) warning("a coefficient may be infinite")
    }
    point <- cox_point(best$risk * exp(moved), start + sum(observed * (coefficients + step)), sets)
    change <- (point$likelihood - best$likelihood) / limit
    # The drift must not be what decides whether to stop.
    if (!is.finite(change) || abs(sqrt(abs(change)) - 1) < 1e-3 + min(drift / sqrt(limit), 0.5)) return(NULL)
    if (abs(change) < 1) {
      score <- observed - crossprod(z, expected_events(point, sets))
      ahead <- inverse %*% score
      gain <- min(move, max(move / 4, 6 * sqrt(abs(sum(ahead * score)) / solved$saving)), na.rm = TRUE)
      if (!stays_exact(gain) || is_unbounded(ahead, coefficients + step, basis)) return(NULL)
      return(list(coefficients = coefficients + step, jumps = point$jumps))
    }
    if (change < 0) {
      halvings <- halvings + 1
      step <- step / (halvings + 1)
      moved <- moved / (halvings + 1)
    } else {
      halvings <- 0
      coefficients <- coefficients + step
      best <- point
    }
  }
  NULL
}
