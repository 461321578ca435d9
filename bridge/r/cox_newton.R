# coxph.fit's iterations, step-halving and stopping rule, by refined steps, for one stratum with many events.
#
# Rows come latest first, with the censored before the events of the same time, so a risk set is all rows up to some
# row, and its sums are running sums. The first row is a stand-in with no copies, so that a set can be empty.

# One risk set for each copy of an event. Under Efron's method it is a mixture: all rows up to its tie's `last` and,
# by the share `gone`, only those `before` its tie. `weights` may be NULL.
risk_sets <- function(copies, event_rows, time, weights, ties) {
  events <- rep.int(event_rows, copies[event_rows])
  count <- length(events)
  if (!count) return(NULL)
  time <- time[events]
  ends <- which(time != c(time[-1L], -Inf))
  sizes <- ends - c(0L, ends[-length(ends)])
  end <- rep.int(ends, sizes)
  is_tied <- end > seq_len(count)
  tied <- which(is_tied)
  size <- rep.int(sizes, sizes)[tied]
  start <- end[tied] - size + 1L
  gone <- if (ties == "efron") (end[tied] - tied) / size else numeric(length(tied))
  mass <- if (is.null(weights)) as.double(copies) else copies * weights
  sets <- list(
    time = time, last = events[end], tied = tied, before = events[start] - 1L, gone = gone, stays = 1 - gone, mass = mass,
    event_mass = replace(numeric(length(mass)), event_rows, mass[event_rows]),
    weight = if (is.null(weights)) rep.int(1, count) else rep.int(diff(c(0, cumsum(weights[events])[ends])) / sizes, sizes)
  )
  # A row is in the parts of sets that reach it. With the longest first, after an empty one, those are the first `reached`.
  parts <- count + length(tied) + 1L
  last_at <- parts + 1L - seq_len(count) - cumsum(is_tied)[end]
  before_at <- parts + 2L - start - seq_along(tied)
  sets$set_of <- rep.int(1L, parts)
  sets$set_of[c(last_at, before_at)] <- c(seq_len(count), tied)
  sets$share <- replace(rep.int(1, parts), c(1L, last_at[tied], before_at), c(0, sets$stays, gone))
  sets$reached <- parts - cumsum(tabulate(c(sets$last, sets$before) + 1L, length(mass)))
  sets
}

# From a value for each row to its sum over each set, and back.
sum_by_set <- function(values, sets) {
  running <- cumsum(values)
  sums <- running[sets$last]
  sums[sets$tied] <- sums[sets$tied] * sets$stays + running[sets$before] * sets$gone
  sums
}
sum_by_row <- function(values, sets) cumsum(values[sets$set_of] * sets$share)[sets$reached]

cox_point <- function(eta, sets) {
  risk <- sets$mass * exp(eta)
  at_risk <- sum_by_set(risk, sets)
  likelihood <- c(crossprod(sets$event_mass, eta) - crossprod(sets$weight, log(at_risk)))
  list(eta = eta, risk = risk, at_risk = at_risk, jumps = sets$weight / at_risk, likelihood = likelihood)
}

# The information is the rows' cross-products less those of each set's mean row. The means are costly, but lie near a
# line in time, whose `level` comes with the score, and whose slope takes one more sum.
near_information <- function(z, squares, level, point, sets, trend) {
  slope <- crossprod(z, point$risk * sum_by_row(point$jumps * trend$values, sets))
  squares - tcrossprod(level) / trend$weight - tcrossprod(slope)
}

time_trend <- function(weights) {
  total <- sum(weights)
  list(weight = total, values = (cumsum(weights) - (weights + total) / 2) * sqrt(12 / total^3))
}

distance_from_identity <- function(square) {
  size <- dim(square)[1]
  sqrt(abs(sum(square * t.default(square)) - 2 * sum(square[seq.int(1L, size^2, size + 1L)]) + size))
}

# The next step from a point, refined with `inverse`. `squares` may be NULL, and then each row's `hazard` stands in.
cox_step <- function(z, point, sets, score, hazard, squares, inverse, allowed) {
  left_after <- function(step) {
    risks <- point$risk * linear_combination(z, step)
    shared <- point$risk * sum_by_row(sum_by_set(risks, sets) / point$at_risk * point$jumps, sets)
    if (is.null(squares)) score - crossprod(z, risks * hazard - shared) else score - squares %*% step + crossprod(z, shared)
  }
  refined_step(score, left_after, inverse, 0.01, allowed)
}

# coxph.fit warns of an infinite coefficient by the step that it would take next. Near its limit, it must be asked.
is_unbounded <- function(step, coefficients, basis) {
  control <- cox_control()
  any(2 * abs(basis$back %*% step) > pmax.int(control$toler.inf * abs(basis$back %*% coefficients), control$eps))
}

# The last point, with the coefficients of the original columns. `basis` is from conditioned_basis, and `gram_at` from
# weighted_gram. It warns where a coefficient is on its way to infinity, as no quick route can then answer.
cox_newton <- function(basis, gram_at, offset, sets, needs_jumps) {
  z <- basis$z
  control <- cox_control()
  trend <- time_trend(sets$weight)
  allowed <- function(size) if (size^2 < 4 * limit) min(most_drift / 8 / reach, size + 1e-300) else 6e-5 * size
  observed <- crossprod(z, sets$event_mass)
  best <- cox_point(offset %||% numeric(nrow(z)), sets)
  coefficients <- halvings <- drift <- reach <- move <- idle_steps <- 0
  solved <- list(error = 0)
  for (iteration in seq_len(control$iter.max)) {
    limit <- control$eps * abs(best$likelihood)
    if (!halvings) {
      hazard <- sum_by_row(best$jumps, sets)
      expected <- best$risk * hazard
      level <- crossprod(z, expected)
      squares <- if (iteration == 1L || move > 0.01) gram_at(expected)
      if (!is.null(squares)) {
        information <- near_information(z, squares, level, best, sets, trend)
        # What multiplies an error is the change in the information, which the move only bounds.
        if (iteration > 1L) move <- min(move, 2 * distance_from_identity(inverse %*% information))
        inverse <- invert_gram(information, basis$scale)
        if (is.null(inverse)) return(NULL)
      }
      drift <- drift * move + solved$error
      solved <- cox_step(z, best, sets, observed - level, hazard, squares, inverse, allowed)
      if (is.null(solved)) return(NULL)
      step <- solved$step
      moved <- linear_combination(z, step)
      move <- farthest(moved)
      reach <- max(reach, move / sqrt(solved$saving), na.rm = TRUE)
      idle_steps <- if (move > 0.9 && solved$saving < 0.2) idle_steps + 1 else 0
      if (idle_steps == 2) warning("a coefficient may be infinite")
    }
    # A step this small is sure to be the last, so the rows need be visited again only for the baseline.
    if (!needs_jumps && iteration > 1L && !halvings && solved$saving < limit / 100 && !is_unbounded(step, coefficients, basis)) {
      if ((drift * move + solved$error) * reach <= most_drift) return(list(coefficients = basis$back %*% (coefficients + step)))
    }
    point <- cox_point(best$eta + moved, sets)
    change <- (point$likelihood - best$likelihood) / limit
    # The drift must not be what decides whether to stop.
    if (!is.finite(change) || abs(sqrt(abs(change)) - 1) < 1e-3 + min(drift / sqrt(limit), 0.5)) return(NULL)
    if (abs(change) < 1) {
      score <- observed - crossprod(z, point$risk * sum_by_row(point$jumps, sets))
      ahead <- inverse %*% score
      gain <- min(move, max(move / 4, 6 * sqrt(abs(sum(ahead * score)) / solved$saving)), na.rm = TRUE)
      is_exact <- !halvings && (drift * gain + solved$error) * reach <= most_drift
      point$coefficients <- basis$back %*% (coefficients + step)
      return(if (is_exact && !is_unbounded(ahead, coefficients + step, basis)) point)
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
