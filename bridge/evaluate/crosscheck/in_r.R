# R's side of the cross-check. None of it shares code with foldbridge's designs or metrics.

borrowed_variable <- function(source, columns, rows, training) {
  expression <- str2lang(source)
  data <- as_frame(columns, rows)
  value <- eval(expression, data, formula_scope)
  if (is.matrix(value)) {
    learnt <- eval(expression, take_rows(data, seq_len(training)), formula_scope)
    value <- eval(makepredictcall(learnt, expression), data, formula_scope)
  }
  if (is.character(value)) value <- factor(value)
  type <- if (is.ordered(value)) "ordered" else if (is.factor(value)) "categorical" else mode(value)
  values <- structure(as.double(unclass(value)) - is.factor(value), dim = dim(value))
  list(values = values, type = type, levels = as.character(levels(value)))
}

reference_scores <- function(metric, family, horizon, cohorts) {
  unlist(lapply(cohorts, function(cohort) {
    observed <- cohort$y
    credit <- rep(1, length(observed))
    if (metric == "brier" && !is.null(cohort$time)) {
      observed <- as.numeric(cohort$y == 1 & cohort$time <= horizon)
      known <- observed == 1 | cohort$time >= horizon
      credit <- ifelse(known, 1 / uncensored_before(pmin(cohort$time, horizon), cohort), 0)
    }
    unit_loss <- get(if (metric == "deviance") family else "gaussian", mode = "function")()$dev.resids
    vapply(cohort$splits, function(split) {
      rows <- split$rows + 1L
      if (metric == "c_index") return(reference_concordance(cohort, rows, split$prediction))
      weighted.mean(credit[rows] * unit_loss(observed[rows], split$prediction, 1), cohort$weights[rows])
    }, 0)
  }))
}

# Ranks stand in for times, so that an event can be put half a step before a censoring at the same time.
uncensored_before <- function(at, cohort) {
  times <- sort(unique(cohort$time))
  step <- match(cohort$time, times) - cohort$y / 2
  curve <- survival::survfit(survival::Surv(step, 1 - cohort$y) ~ 1, weights = cohort$weights, se.fit = FALSE)
  c(1, curve$surv)[findInterval(findInterval(at, times, left.open = TRUE), curve$time) + 1L]
}

reference_concordance <- function(cohort, rows, score) {
  timed <- !is.null(cohort$time)
  counts <- vapply(split(seq_along(rows), cohort$strata[rows]), function(own) {
    y <- cohort$y[rows[own]]
    if (length(own) < 2 || (timed && !any(y == 1))) return(numeric(3))
    # Ranks, because concordance() ties outcomes that are close, whatever `timefix` says.
    y <- if (timed) survival::Surv(rank(cohort$time[rows[own]]), y) else rank(y)
    x <- score[own]
    weights <- cohort$weights[rows[own]]
    survival::concordance(y ~ x, weights = weights, reverse = timed)$count[1:3]
  }, numeric(3))
  sum(counts * c(1, 0, 0.5)) / sum(counts)
}
