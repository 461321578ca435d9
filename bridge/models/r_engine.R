# What is common to every kind that R fits. A kind adds a list to `kinds`:
#   fit(model, data, horizons)       list(predictor, notes, kept, ...); `predictor` is all that is saved
#   predict(predictor, data)         a matrix: the score, then the response or one risk for each horizon
#   describe(model, fitted, data)    fields of ModelSummary, named as described.py explains
#   final_fit(model, data, horizons) optional: stands in for `fit` on all rows
#   bind(model)                      optional: checks the formula, and may set up a quick route
# `data` holds the columns, `.y`, and where they apply `.time`, `.weights`, `.cluster` and `.fold`.
kinds <- new.env()

bind_model <- function(kind, options, right, settings, frame) {
  right <- parse_right(right)
  columns <- unclass(frame)
  data <- columns[c(right$columns, ".y", if (settings$outcome == "survival") ".time")]
  if (!is.null(options$weights)) data$.weights <- columns[[options$weights]]
  cluster <- right$cluster %||% if (!is.null(options$cluster)) as.name(options$cluster)
  if (!is.null(cluster)) {
    if (kind != "coxph") stop("only coxph takes cluster()")
    data$.cluster <- eval(cluster, frame, formula_scope)
  }
  if (length(right$strata) && settings$outcome != "survival") stop("strata() is for survival models")
  model <- list2env(c(settings, list(kind = kind, options = options, right = right, data = as_frame(data, nrow(frame)))))
  if (!is.null(kinds[[kind]]$bind)) kinds[[kind]]$bind(model)
  list(model = model, columns = right$columns, routes = model$route_names, is_stratified = length(right$strata) > 0)
}

# The median of a number, or else the commonest value, the first on a tie.
learn_fills <- function(data, columns) {
  lapply(unclass(data)[columns], function(values) {
    if (all(is.na(values))) stop("a predictor has no value at all in the training rows")
    if (is.factor(values)) return(levels(values)[which.max(tabulate(values))])
    # A yes/no or coded column must keep to its own values.
    distinct <- sort(unique(values))
    if (length(distinct) <= 10) distinct[which.max(tabulate(match(values, distinct)))] else median(values, na.rm = TRUE)
  })
}

with_gaps <- function(data, fills) names(which(vapply(unclass(data)[names(fills)], anyNA, NA)))

fill_gaps <- function(data, fills) {
  gaps <- with_gaps(data, fills)
  if (!length(gaps)) return(data)
  columns <- unclass(data)
  columns[gaps] <- Map(function(values, fill) replace(values, is.na(values), fill), columns[gaps], fills[gaps])
  as_frame(columns, nrow(data))
}

shown_fills <- function(model, fills) {
  gaps <- with_gaps(model$data, fills)
  if (length(gaps)) lapply(fills[gaps], function(fill) if (is.logical(fill)) as.character(fill) else fill)
}

fit_rows <- function(model, data, seed, horizons, folds, fit = NULL) {
  fills <- if (model$impute) learn_fills(data, model$right$columns)
  data <- fill_gaps(data, fills)
  if (!is.null(folds)) data$.fold <- folds
  seed_r(seed, model$sample_kind)
  fitted <- (fit %||% kinds[[model$kind]]$fit)(model, data, horizons)
  fitted$predictor[c("kind", "fills", "horizons")] <- list(model$kind, fills, horizons)
  c(fitted, list(data = data))
}

apply_predictor <- function(predictor, data) {
  unname(kinds[[predictor$kind]]$predict(predictor, fill_gaps(data, predictor$fills)))
}

# The value with its notes, R's warnings among them; or just a note of the failure.
with_notes <- function(expression) {
  tried <- attempt(expression)
  if (!is.null(tried$error)) return(list(notes = list(fit_failed = tried$error)))
  value <- tried$value
  value$notes <- c(value$notes, list(r_warning = tried$warnings))
  value$notes <- value$notes[lengths(value$notes) > 0]
  value[!vapply(value, is.null, NA)]
}

refit <- function(model, train, test, seed, horizons, folds) {
  with_notes({
    fitted <- fit_rows(model, take_rows(model$data, train), seed, horizons, folds)
    predictions <- if (length(test)) {
      apply_predictor(fitted$predictor, take_rows(model$data, test))
    } else {
      matrix(0, 0, 1 + if (model$outcome == "survival") length(horizons) else 1)
    }
    list(predictions = predictions, notes = fitted$notes, kept = fitted$kept)
  })
}

fit_all <- function(model, seed, horizons, folds) {
  with_notes({
    fitted <- fit_rows(model, model$data, seed, horizons, folds, kinds[[model$kind]]$final_fit)
    details <- kinds[[model$kind]]$describe(model, fitted, fitted$data)
    details$kept_terms_list <- fitted$kept
    details$notes_list <- c(details$notes_list, if (!is.null(model$options$step)) "note_stepwise")
    details$imputation <- shown_fills(model, fitted$predictor$fills)
    list(
      saved = serialize(fitted$predictor, NULL), details = details, notes = fitted$notes,
      predictions = fitted$predictions %||% apply_predictor(fitted$predictor, fitted$data)
    )
  })
}

predict_saved <- function(saved, columns, rows) apply_predictor(unserialize(saved), as_frame(columns, rows))

stratum_codes <- function(model, columns) {
  fills <- if (model$impute) learn_fills(model$data, model$right$columns)
  strata <- strata_of(model$right$strata, fill_gaps(as_frame(columns), fills))
  match(strata, unique(strata))
}
