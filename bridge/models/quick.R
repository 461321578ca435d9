# Refits that spare the formula call.
#
# `model$solver(design, model, reused)` prepares once for a design, and returns its quick routes by name.
# A route takes a split and the horizons, and gives a predictor's parts, with the `notes` that the formula call would
# make, or NULL. With NULL from all, the split goes to the formula call.

regression_blueprint <- function(model, data) learn_blueprint(model$right, data, !model$is_cox, model$is_cox)

# The design of all rows, and whether a split may share it.
whole_design <- function(model, blueprint = regression_blueprint(model, data)) {
  gaps <- model$impute && anyNA(unclass(model$data)[model$right$columns], recursive = TRUE)
  data <- if (gaps) fill_gaps(model$data, learn_fills(model$data, model$right$columns)) else model$data
  factors <- if (length(blueprint$factors)) unclass(held_frame(blueprint, data)$frame)[names(blueprint$factors)]
  shared <- !gaps && same_span_in_any_rows(blueprint)
  level_rows <- unlist(lapply(unname(factors), function(values) split.default(seq_along(values), values)), recursive = FALSE)
  list(design = build_design(blueprint, data), level_rows = level_rows, shared = shared)
}

# poly() and scale() learn from the rows, but beside their lower-order terms they always span the same space.
same_span_in_any_rows <- function(blueprint) {
  terms <- blueprint$terms
  present <- attr(terms, "factors") > 0
  all(vapply(learning_variables(terms), function(position) {
    variable <- variables_of(terms)[[position]]
    if (!is_call_to(variable, "poly") && !is_call_to(variable, "scale")) return(FALSE)
    rest <- present[, present[position, ], drop = FALSE]
    rest[position, ] <- FALSE
    known <- cbind(present, if (attr(terms, "intercept")) FALSE)
    all(apply(rest, 2, function(margin) any(colSums(known != margin) == 0)))
  }, NA))
}

# For each split, the predictions of the first allowed route to answer, shaped as `refit` has them if they come with
# notes. A test of NULL stands for all rows.
quick_refits <- function(model, trains, tests, horizons, allowed) {
  declined <- function(condition) NULL
  lapply(seq_along(trains), function(at) {
    tryCatch(quick_refit(model, trains[[at]], tests[[at]], horizons, allowed), error = declined, warning = declined)
  })
}

quick_refit <- function(model, train, test, horizons, allowed) {
  whole <- model$whole
  split <- split_of(train, nrow(model$data))
  if (whole$shared && holds_every_level(whole, split)) {
    design <- whole$design
    routes <- model$routes
  } else {
    data <- model$data
    if (model$impute) data <- fill_gaps(data, learn_fills(take_rows(data, train), model$right$columns))
    design <- build_design(regression_blueprint(model, take_rows(data, train)), data)
    routes <- model$solver(design, model, reused = FALSE)
  }
  for (route in routes[allowed[allowed %in% names(routes)]]) {
    predictor <- route(split, horizons)
    if (is.null(predictor)) next
    table <- table_of_rows(predictor, design, test, split)
    notes <- predictor$notes[lengths(predictor$notes) > 0]
    return(if (length(notes)) list(predictions = table, notes = notes) else table)
  }
  NULL
}

holds_every_level <- function(whole, split) {
  for (rows in whole$level_rows) if (!trains_on_any(split, rows)) return(FALSE)
  TRUE
}

# A route may have worked out `eta`, of all rows, or `left_out_eta` on its way. Those take an unseen level for the first.
table_of_rows <- function(predictor, design, rows, split) {
  if (any(design$unseen)) predictor$eta <- predictor$left_out_eta <- NULL
  if (!is.null(predictor$left_out_eta) && identical(rows, split$left_out)) return(linear_table(predictor, predictor$left_out_eta))
  eta <- predictor$eta
  if (is.null(eta) && length(rows) && 16 * length(rows) < nrow(design$x)) {
    design <- design_rows(design, rows)
    rows <- NULL
  }
  if (is.null(eta)) eta <- linear_part(design, predictor$coefficients)
  if (is.null(rows)) linear_table(predictor, eta, design$strata) else linear_table(predictor, eta[rows], design$strata[rows])
}

# An environment, so that routes share what one of them works out.
split_of <- function(train, rows) {
  counts <- tabulate(train, rows)
  delayedAssign("left_out", which(counts == 0L))
  delayedAssign("has_copies", is.unsorted(train, strictly = TRUE) && max(counts) > 1L)
  environment()
}

# The first and the last mostly spare a look at the rest.
trains_on_any <- function(split, rows) {
  counts <- split$counts
  length(rows) && (counts[rows[1L]] || counts[rows[length(rows)]] || any(counts[rows] > 0L))
}

split_weights <- function(split, weights) if (is.null(weights)) as.double(split$counts) else split$counts * weights

# The same model, as if these were all the rows, but with the routes that the whole table takes.
within_rows <- function(model, rows) {
  settled <- setdiff(names(model), c("whole", "routes"))
  smaller <- list2env(mget(settled, model))
  smaller$data <- droplevels(take_rows(model$data, rows))
  smaller$thinned_by <- nrow(model$data) / length(rows)
  kinds[[model$kind]]$bind(smaller)
  smaller
}
