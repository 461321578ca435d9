# Refits that spare the formula call.
#
# `model$solver(design, model, reused)` prepares once for a design, and returns its quick routes by name.
# A route takes a split and the horizons, and gives a predictor's parts or NULL. With NULL from all, the split goes to
# the formula call.

# The design of all rows, and whether a split may share it.
whole_design <- function(model, blueprint = learn_blueprint(model$right, data, !model$is_cox)) {
  gaps <- model$impute && anyNA(unclass(model$data)[model$right$columns], recursive = TRUE)
  data <- if (gaps) fill_gaps(model$data, learn_fills(model$data, model$right$columns)) else model$data
  factors <- if (length(blueprint$factors)) unclass(held_frame(blueprint, data)$frame)[names(blueprint$factors)]
  shared <- !gaps && same_span_in_any_rows(blueprint)
  list(design = build_design(blueprint, data), factors = factors, shared = shared)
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

# The predictions of the first allowed route to answer, shaped as `refit` has them if they come with notes.
# With `every`, those of each that answers.
quick_refit <- function(model, train, test, horizons, allowed, every = FALSE) {
  declined <- function(condition) NULL
  tryCatch(quick_tables(model, train, test, horizons, allowed, every), error = declined, warning = declined)
}

quick_tables <- function(model, train, test, horizons, allowed, every) {
  whole <- model$whole
  has_every_level <- function(values) all(tabulate(.subset(values, train), nlevels(values)) > 0)
  if (whole$shared && all(vapply(whole$factors, has_every_level, NA))) {
    design <- whole$design
    routes <- model$routes
  } else {
    data <- model$data
    if (model$impute) data <- fill_gaps(data, learn_fills(take_rows(data, train), model$right$columns))
    design <- build_design(learn_blueprint(model$right, take_rows(data, train), !model$is_cox), data)
    routes <- model$solver(design, model, reused = FALSE)
  }
  split <- split_of(train, nrow(design$x))
  tables <- list()
  for (name in allowed[allowed %in% names(routes)]) {
    predictor <- routes[[name]](split, horizons)
    if (is.null(predictor)) next
    few <- is.null(predictor$eta) && 16 * length(test) < nrow(design$x)
    eta <- if (few) {
      linear_part(design_rows(design, test), predictor$coefficients)
    } else {
      (predictor$eta %||% linear_part(design, predictor$coefficients))[test]
    }
    table <- linear_table(predictor, eta, design$strata[test])
    if (!every && length(predictor$warnings)) return(list(predictions = table, notes = list(r_warning = predictor$warnings)))
    if (!every) return(table)
    tables[[name]] <- table
  }
  if (length(tables)) tables
}

# An environment, so that routes share what one of them works out.
split_of <- function(train, rows) {
  counts <- tabulate(train, rows)
  delayedAssign("left_out", which(counts == 0L))
  delayedAssign("has_copies", max(counts) > 1L)
  environment()
}

split_weights <- function(split, weights) if (is.null(weights)) as.double(split$counts) else split$counts * weights

# The same model, as if these were all the rows, but with the routes that the whole table takes.
within_rows <- function(model, rows) {
  settled <- setdiff(names(model), c("whole", "routes"))
  smaller <- list2env(mget(settled, model))
  smaller$data <- take_rows(model$data, rows)
  smaller$thinned_by <- nrow(model$data) / length(rows)
  kinds[[model$kind]]$bind(smaller)
  smaller
}
