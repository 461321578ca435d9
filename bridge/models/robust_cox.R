# Bednarski's (1993) outlier-resistant Cox estimator. Row j's weight at time t is max(0, 1 - L(t) r_j / M)^2.
#
# L only grows, so a row counts in the risk sets up to its `exit` and in none after. Until then its weight is a
# quadratic in L(t), which makes every weighted sum three cumulative sums, and no matrix of events by rows is needed.

robust_passes <- 4

kinds$robust_cox <- list(
  bind = function(model) {
    refuse_features(model, c("offset", "strata"))
    if (length(model$right$columns) > most_columns) stop("its ", length(model$right$columns), " columns call for the lasso.")
  },
  fit = function(model, data, horizons) {
    require_events(model, data)
    blueprint <- learn_blueprint(model$right, data, intercept = FALSE)
    design <- build_design(blueprint, data)
    # The ordinary estimate only starts the passes, so its warnings say nothing of the result.
    start <- suppressWarnings(cox_fit(design$x, data$.time, data$.y, NULL, NULL, NULL, "breslow"))$coefficients
    estimable <- !is.na(start)
    if (!any(estimable)) stop("no predictor varies in the training rows")
    means <- colMeans(design$x)[estimable]
    z <- design$x[, estimable, drop = FALSE] - rep(means, each = nrow(data))
    fit <- bednarski(z, data$.time, data$.y == 1, start[estimable], model$options$trunc)
    predictor <- list(
      blueprint = blueprint, coefficients = replace(start, estimable, fit$coefficients),
      centre = sum(means * fit$coefficients), hazard = robust_baseline(fit, max(data$.time), horizons)
    )
    list(
      predictor = predictor, fit = fit, z = z, term = design$term,
      notes = list(aliased = names(start)[!estimable], separation = colnames(z)[fit$unbounded])
    )
  },
  predict = predict_linear,
  describe = function(model, fitted, data) {
    coefficients <- fitted$predictor$coefficients
    se <- replace(coefficients, !is.na(coefficients), sandwich_se(fitted$fit, fitted$z))
    c(
      describe_linear(fitted$predictor, fitted$term, unname(se)),
      list(
        ratio = "hazard", coefficient_interval = "sandwich", criteria_reason = "criteria_weighted_objective",
        notes_list = "note_robust_cox"
      )
    )
  }
)

bednarski <- function(z, time, is_event, coefficients, trunc) {
  event_times <- sort(unique(time[is_event]))
  last_step <- findInterval(time, event_times)
  hazard <- event_times
  own_hazard <- time
  for (pass in seq_len(robust_passes)) {
    risk <- exp(drop(z %*% coefficients))
    limit <- quantile(own_hazard * risk, trunc, names = FALSE)
    if (!isTRUE(limit > 0 && is.finite(limit))) stop("trunc leaves no event with any weight")
    weights <- staircase(hazard, risk / limit, last_step, is_event)
    fit <- maximise_weighted(weights, z, coefficients)
    coefficients <- fit$coefficients
    hazard <- cumsum(fit$jumps)
    own_hazard <- c(0, hazard)[last_step + 1L]
  }
  c(fit, list(weights = weights, event_times = event_times, hazard = hazard))
}

# Row j's weight at step k is (1 - hazard[k] * rate[j])^2 up to its `exit`. `own` is an event's weight at its own time.
staircase <- function(hazard, rate, last_step, is_event) {
  exit <- pmin(last_step, findInterval(1 / rate, hazard, left.open = TRUE))
  counted <- is_event & exit == last_step
  own <- ifelse(counted, (1 - c(0, hazard)[last_step + 1L] * rate)^2, 0)
  # A row that is in no risk set may have a rate too large to square.
  rate[exit == 0L] <- 0
  at_risk <- rev(cumsum(rev(tabulate(exit, length(hazard)))))
  events <- c(rowsum(own[is_event], last_step[is_event]))
  if (!any(events > 0)) stop("trunc leaves no event with any weight")
  list(
    hazard = hazard, rate = rate, exit = exit, latest_first = order(exit, decreasing = TRUE), at_risk = at_risk,
    own = own, events = events
  )
}

running_sums <- function(values) {
  for (column in seq_len(ncol(values))) values[, column] <- cumsum(values[, column])
  rbind(0, values)
}

# For each step, the weighted sum of `values` over its risk set.
over_risk_sets <- function(weights, values) {
  values <- values[weights$latest_first, , drop = FALSE]
  rate <- weights$rate[weights$latest_first]
  moment <- function(power) running_sums(values * rate^power)[weights$at_risk + 1L, , drop = FALSE]
  moment(0) - 2 * weights$hazard * moment(1) + weights$hazard^2 * moment(2)
}

# For each row, the weighted sum of `values` over the steps at which it is at risk.
over_steps <- function(weights, values) {
  moment <- function(power) running_sums(values * weights$hazard^power)[weights$exit + 1L, , drop = FALSE]
  moment(0) - 2 * weights$rate * moment(1) + weights$rate^2 * moment(2)
}

weighted_objective <- function(weights, z, coefficients) {
  eta <- drop(z %*% coefficients)
  risk <- replace(exp(eta), weights$exit == 0L, 0)
  sums <- over_risk_sets(weights, cbind(risk, z * risk))
  # A sum that rounding has taken to 0 belongs to an event of no weight to speak of.
  counted <- weights$events > 0 & sums[, 1] > 0
  total <- replace(sums[, 1], !counted, 1)
  events <- weights$events * counted
  means <- sums[, -1, drop = FALSE] / total * counted
  expected <- risk * c(over_steps(weights, cbind(events / total)))
  list(
    coefficients = coefficients, value = sum(weights$own * eta) - sum(events * log(total)),
    score = drop(crossprod(z, weights$own - expected)),
    information = crossprod(z, z * expected) - crossprod(means * sqrt(events)),
    jumps = events / total, means = means, risk = risk, expected = expected
  )
}

# Newton's method with step halving. Under separation the objective settles while some coefficients still move.
maximise_weighted <- function(weights, z, coefficients) {
  reach <- apply(abs(z), 2, max)
  fit <- weighted_objective(weights, z, coefficients)
  for (iteration in 1:50) {
    step <- drop(inverse_information(fit) %*% fit$score)
    gain <- sum(step * fit$score)
    for (halving in 0:30) {
      tried <- weighted_objective(weights, z, fit$coefficients + step / 2^halving)
      if (isTRUE(tried$value >= fit$value - 1e-10 * abs(fit$value))) break
    }
    fit <- tried
    if (gain < 1e-9) return(c(fit, list(unbounded = abs(step) * reach > moving_step)))
  }
  stop("the robust fit did not converge")
}

inverse_information <- function(fit) {
  root <- tryCatch(chol.default(fit$information), error = function(condition) NULL)
  if (is.null(root)) stop("the rows that keep some weight cannot estimate every term")
  chol2inv(root)
}

# The estimator's own L, which outliers do not inflate. It is unknown once no row at risk has any weight.
robust_baseline <- function(fit, follow_up, horizons) {
  if (!length(horizons)) return(NULL)
  unknown_from <- min(fit$event_times[fit$weights$at_risk == 0L], Inf)
  hazard <- c(0, fit$hazard)[findInterval(horizons, fit$event_times) + 1L]
  rbind(replace(hazard, horizons > follow_up | horizons >= unknown_from, NA))
}

# From each row's score residual. Under the model any weights give an unbiased score, so theirs adds no variance.
sandwich_se <- function(fit, z) {
  weights <- fit$weights
  observed <- weights$own * (z - rbind(0, fit$means)[weights$exit + 1L, , drop = FALSE])
  residuals <- observed - z * fit$expected + fit$risk * over_steps(weights, fit$means * fit$jumps)
  sqrt(colSums((residuals %*% inverse_information(fit))^2))
}
