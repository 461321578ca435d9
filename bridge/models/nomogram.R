# The axes of a nomogram, found by moving one column at a time. Returns the code of a reason where there is none.

most_axes <- 15
most_scales <- 8

nomogram <- function(saved, frame) {
  predictor <- unserialize(saved)
  if (is.null(predictor$coefficients)) return(NULL)
  columns <- additive_columns(predictor)
  if (is.null(columns)) return("nomogram_interactions")
  if (!length(columns) || length(columns) > most_axes || length(predictor$hazard) > most_scales) return("nomogram_size")
  read <- if (is.null(predictor$blueprint$terms)) predictor$blueprint$variables else all.vars(predictor$blueprint$terms)
  data <- fill_gaps(as_frame(unclass(frame)[read], nrow(frame)), predictor$fills)
  grids <- lapply(unclass(data)[columns], axis_values)
  axis <- factor(rep(columns, lengths(grids)), columns)
  moved <- take_rows(data, rep(1L, 1 + length(axis)))
  for (column in columns) moved[[column]][c(FALSE, axis == column)] <- grids[[column]]
  eta <- linear_part(build_design(predictor$blueprint, moved), predictor$coefficients) - predictor$centre %||% 0
  effects <- split(eta[-1] - eta[1], axis)
  lowest <- vapply(effects, min, 0, na.rm = TRUE)
  constant <- eta[1] + sum(lowest)
  along <- seq(constant, eta[1] + sum(vapply(effects, max, 0, na.rm = TRUE)), length.out = 201)
  axes <- lapply(columns, function(column) {
    known <- is.finite(effects[[column]])
    values <- grids[[column]][known]
    ticks <- if (length(grids[[column]]) < grid_points || !is.numeric(values)) "levels_list" else "values_list"
    described <- list(column = column, effects_list = effects[[column]][known] - lowest[[column]])
    described[[ticks]] <- if (ticks == "levels_list") as.character(values) else values
    described
  })
  list(constant = constant, axes_each = axes, scales_each = response_scales(predictor, along))
}

# The columns that move the linear predictor, or NULL where a term reads more than one.
additive_columns <- function(predictor) {
  blueprint <- predictor$blueprint
  if (is.null(blueprint$terms)) return(blueprint$variables)
  labels <- labels(blueprint$terms)
  terms <- lapply(labels[!seq_along(labels) %in% blueprint$strata_terms], str2lang)
  read <- lapply(c(terms, variables_of(blueprint$terms)[attr(blueprint$terms, "offset")]), all.vars)
  if (all(lengths(read) <= 1)) as.character(unique(unlist(read)))
}

grid_points <- 41

# A number's axis runs between rounded percentiles, as its extremes are individual rows' values.
axis_values <- function(values) {
  is_coded <- function(distinct) length(distinct) <= 10 && all(distinct == round(distinct))
  if (!is.numeric(values) || is_coded(unique(utils::head(values, 50))) && is_coded(unique(values))) return(sort(unique(values)))
  ends <- quantile(values, c(0.01, 0.99), names = FALSE)
  if (ends[1] == ends[2]) ends <- range(values)
  unit <- 10^floor(log10(diff(ends)) - 1)
  seq(ceiling(ends[1] / unit) * unit, floor(ends[2] / unit) * unit, length.out = grid_points)
}

response_scales <- function(predictor, along) {
  if (!is.null(predictor$link)) {
    return(list(list(linear_predictor_list = along, response_list = linear_table(predictor, along)[, 2])))
  }
  hazard <- predictor$hazard
  lapply(which(!is.na(hazard)), function(cell) {
    list(
      horizon = predictor$horizons[col(hazard)[cell]], stratum = predictor$strata[row(hazard)[cell]],
      linear_predictor_list = along, response_list = -expm1(-hazard[cell] * exp(along))
    )
  })
}
