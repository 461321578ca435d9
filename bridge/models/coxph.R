kinds$coxph <- list(
  bind = function(model) {
    bind_regression(model, cox_solver)
    if (model$options$ties == "exact") model$solver <- NULL
  },
  fit = function(model, data, horizons) {
    if (!any(data$.y == 1)) stop("the training rows hold no event")
    ties <- model$options$ties
    # Near-equal times were tied once, for all rows.
    fitter <- bquote(survival::coxph(ties = .(ties), timefix = FALSE, model = TRUE, x = TRUE))
    fitter$robust <- model$options$robust
    infinite <- NULL
    fit <- withCallingHandlers(formula_fit(model, data, fitter), warning = function(condition) {
      infinite <<- c(infinite, grep("may be infinite", conditionMessage(condition), value = TRUE))
    })
    fitted <- linear_fitted(model, fit, data)
    if (length(infinite)) fitted$notes$separation <- unbounded_terms(fit, infinite[length(infinite)], model)
    centre <- sum(coef(fit) * fit$means, na.rm = TRUE) + mean(fitted$design$offset %||% 0)
    strata <- fitted$design$strata
    baseline <- cox_baseline(fitted$eta, centre, data$.time, data$.y, data$.weights, strata, ties, horizons)
    fitted$predictor <- c(fitted$predictor, baseline)
    c(fitted, list(predictions = linear_table(fitted$predictor, fitted$eta, strata)))
  },
  predict = predict_linear,
  describe = function(model, fitted, data) {
    fit <- fitted$fit
    se <- if (length(coef(fit))) replace(sqrt(diag(fit$var)), is.na(coef(fit)), NA) else numeric()
    strata <- sort(vapply(model$right$strata, deparse1, ""))
    c(
      describe_linear(fitted$predictor, fitted$design$term, se),
      likelihood_criteria(fit, paste(c("cox", model$options$ties, strata), collapse = ", ")),
      list(
        ratio = "hazard", coefficient_interval = if (is.null(fit$naive.var)) "wald" else "sandwich",
        proportional_hazards_rows = hazards_test(fit), notes_list = if (!is.null(fit$naive.var)) "note_sandwich"
      )
    )
  }
)

# coxph names them by position. After step(), the warning may be of a model that was passed over.
unbounded_terms <- function(fit, warning, model) {
  names <- names(coef(fit))
  if (!is.null(model$options$step)) return(names[which(sqrt(diag(fit$var)) * apply(fit$x, 2, sd) > 20)])
  positions <- as.integer(regmatches(warning, gregexpr("[0-9]+", warning))[[1]])
  if (length(positions)) names[positions] else names
}

hazards_test <- function(fit) {
  table <- tryCatch(survival::cox.zph(fit)$table, error = function(condition) NULL)
  if (!is.null(table)) list(term = rownames(table), statistic = table[, 1], df = table[, 2], p_value = table[, 3])
}

# Rows are sorted once. Copies of an event must stay apart for Efron's method, but censored ones can be weights.
cox_solver <- function(design, model, reused) {
  if (!ncol(design$x)) return(NULL)
  data <- model$data
  ties <- model$options$ties
  strata <- if (!is.null(design$strata)) match(design$strata, unique(design$strata))
  sorted <- order(strata %||% integer(nrow(data)), data$.time)
  is_event <- data$.y[sorted] == 1
  refine <- if (is.null(strata)) cox_refiner(design, data, ties, reused)
  function(train, horizons) {
    counts <- tabulate(train, length(sorted))
    delayedAssign("own", {
      copies <- sorted_counts <- counts[sorted]
      copies[!is_event & copies > 1L] <- 1L
      rows <- rep.int(sorted, copies)
      weights <- data$.weights[rows]
      if (length(rows) < length(train)) weights <- rep.int(sorted_counts / copies, copies) * weights %||% 1
      list(rows = rows, time = data$.time[rows], event = data$.y[rows], weights = weights)
    })
    coefficients <- (if (!is.null(refine)) refine(counts)) %||% if (any(own$event == 1)) {
      x <- design$x[own$rows, , drop = FALSE]
      cox_fit(x, own$time, own$event, strata[own$rows], design$offset[own$rows], own$weights, ties)$coefficients
    }
    if (is.null(coefficients) || anyNA(coefficients)) return(NULL)
    eta <- linear_part(design, coefficients)
    centre <- sum(eta * counts) / length(train)
    c(list(eta = eta), cox_baseline(eta[own$rows], centre, own$time, own$event, own$weights, design$strata[own$rows], ties, horizons))
  }
}

# A function from each row's count to the coefficients or NULL; itself NULL where coxph.fit is as quick.
cox_refiner <- function(design, data, ties, reused) {
  if (ncol(design$x) < fewest_refined_columns || sum(data$.y) < fewest_refined_events) return(NULL)
  sorted <- order(-data$.time, data$.y)
  sorted <- c(sorted[1], sorted)
  basis <- conditioned_basis(design$x[sorted, ] - rep(colMeans(design$x), each = length(sorted)))
  if (is.null(basis)) return(NULL)
  gram_at <- weighted_gram(basis$z, reused)
  event_rows <- which(data$.y[sorted] == 1)
  time <- data$.time[sorted]
  weights <- data$.weights[sorted]
  offset <- if (!is.null(design$offset)) design$offset[sorted] - mean(design$offset)
  function(counts) {
    copies <- replace(counts[sorted], 1L, 0L)
    if (any(copies[event_rows] > 0L)) cox_newton(basis, gram_at, offset, risk_sets(copies, event_rows, time, weights, ties))
  }
}

fewest_refined_columns <- 5
fewest_refined_events <- 300
