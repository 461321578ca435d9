# What the kinds that fit from a matrix share. They have no formula call to notice a term that they cannot use.

term_features <- function(terms) {
  variables <- variables_of(terms)
  written <- function(name) vapply(Filter(function(variable) is_call_to(variable, name), variables), deparse1, "")
  list(
    offset = written("offset"), strata = written("strata"),
    interaction = labels(terms)[attr(terms, "order") > 1], no_intercept = if (!attr(terms, "intercept")) "- 1"
  )
}

refuse_features <- function(model, refused) {
  if (model$right$plain) return(invisible())
  if (!length(setdiff(labels(model$right$terms), term_features(model$right$terms)$strata))) stop("it has no predictor.")
  advice <- c(
    offset = "an offset", strata = "strata", no_intercept = "a removed intercept",
    interaction = "an interaction, as trees find their own; join the columns with +"
  )
  found <- term_features(model$right$terms)
  for (feature in refused) {
    if (length(found[[feature]])) stop("it has ", found[[feature]][1], ", and this kind cannot use ", advice[[feature]], ".")
  }
}

# All rows with their gaps filled, for checks of the design's shape. No fit may use them.
filled_rows <- function(model) fill_gaps(model$data, if (model$impute) learn_fills(model$data, model$right$columns))

# Unlike a numeric column's, the indicator of a level is no use to a tree, so factors stay whole.
input_frame <- function(blueprint, data) {
  # poly(x, z) would read a second column of length one as its degree.
  rows <- seq_len(nrow(data))
  held <- held_frame(blueprint, if (nrow(data) == 1L) take_rows(data, c(1L, 1L)) else data)
  values <- unclass(held$frame)[!names(held$frame) %in% blueprint$unused]
  if (!is.null(blueprint$terms)) {
    values <- unlist(lapply(names(values), function(name) {
      value <- values[[name]]
      if (!is.matrix(value)) return(setNames(list(if (is.factor(value)) value[rows] else as.vector(value)[rows]), name))
      setNames(lapply(seq_len(ncol(value)), function(j) value[rows, j]), paste0(name, if (ncol(value) > 1) colnames(value)))
    }), recursive = FALSE)
  } else if (nrow(data) == 1L) {
    values <- lapply(values, `[`, 1L)
  }
  defined <- Reduce(function(so_far, value) so_far & is.finite(value), values, TRUE)
  list(frame = as_frame(values, nrow(data)), usable = !held$unseen[rows] & defined)
}

as_numbers <- function(frame) {
  matrix(as.double(unlist(lapply(frame, unclass), use.names = FALSE)), nrow(frame), dimnames = list(NULL, names(frame)))
}

usable_rows <- function(design) !design$unseen & is.finite(rowSums(design$x))

# A table of predictions that is NA but for the `usable` rows, which `predict_rows` is asked for.
table_for <- function(usable, columns, predict_rows) {
  table <- matrix(NA_real_, length(usable), columns)
  if (any(usable)) table[usable, ] <- predict_rows(which(usable))
  table
}

require_events <- function(model, data) {
  if (model$outcome == "survival" && !any(data$.y == 1)) stop("the training rows hold no event")
  if (model$outcome != "survival" && all(data$.y == data$.y[1])) stop("the training rows all have the same outcome")
}
