# ranger, on one thread so that workers do not compete. It draws its own seed from R's stream.

most_ranked_inputs <- 100
most_out_of_bag_survival_rows <- 3000

grow_forest <- function(model, data, horizons, importance = "none", holdout = FALSE) {
  require_events(model, data)
  options <- model$options
  blueprint <- learn_blueprint(model$right, data, intercept = FALSE)
  grid <- if (model$outcome == "survival") time_grid(data, options$time_points)
  y <- switch(model$outcome, continuous = data$.y, binary = factor(data$.y, 0:1), survival = grid$y)
  fit <- ranger::ranger(
    x = ranger_inputs(input_frame(blueprint, data)$frame), y = y, probability = model$outcome == "binary",
    num.trees = options$num_trees, mtry = options$mtry, min.node.size = options$min_node_size,
    max.depth = options$max_depth, splitrule = options$split_rule, case.weights = data$.weights,
    respect.unordered.factors = "order", importance = importance, oob.error = importance != "none",
    holdout = holdout, num.threads = 1, verbose = FALSE
  )
  predictor <- list(blueprint = blueprint, forest = fit$forest)
  if (model$outcome == "survival") {
    steps <- findInterval(horizons, fit$forest$unique.death.times)
    predictor$steps <- replace(steps, horizons > max(data$.time), NA)
  }
  list(predictor = predictor, fit = fit, is_coarse = isTRUE(grid$is_coarse))
}

kinds$forest <- list(
  bind = function(model) {
    refuse_features(model, c("offset", "strata", "interaction"))
    if (is.null(model$options$mtry)) return()
    data <- filled_rows(model)
    inputs <- ncol(input_frame(learn_blueprint(model$right, data, intercept = FALSE), data)$frame)
    if (model$options$mtry > inputs) stop("it has ", inputs, " predictors, fewer than mtry = ", model$options$mtry, ".")
  },
  fit = grow_forest,
  final_fit = function(model, data, horizons) {
    is_large <- model$outcome == "survival" && nrow(data) > most_out_of_bag_survival_rows
    fitted <- grow_forest(model, data, horizons, if (is_large) "none" else "permutation")
    fitted$importance <- if (is_large) held_out_importance(model, data, horizons) else fitted$fit$variable.importance
    fitted$importance_note <- if (is_large) "note_forest_held_out"
    if (model$outcome == "survival") fitted$predictor <- with_hazards_at_horizons(fitted$predictor)
    fitted
  },
  predict = function(predictor, data) {
    inputs <- input_frame(predictor$blueprint, data)
    forest <- predictor$forest
    columns <- 1 + if (forest$treetype == "Survival") length(predictor$steps) else 1
    table_for(inputs$usable, columns, function(rows) {
      # Given a seed, predict() leaves R's stream alone.
      found <- predict(forest, ranger_inputs(take_rows(inputs$frame, rows)), num.threads = 1, seed = 1, verbose = FALSE)
      if (forest$treetype == "Regression") return(found$predictions)
      if (forest$treetype != "Survival") return(found$predictions[, "1"])
      hazards <- matrix(found$chf, length(rows))
      if (!isTRUE(predictor$is_reduced)) hazards <- mortality_and_hazards(hazards, predictor$steps)
      cbind(hazards[, 1], -expm1(-hazards[, -1, drop = FALSE]))
    })
  },
  describe = function(model, fitted, data) {
    importance <- sort(fitted$importance, decreasing = TRUE)
    shown <- importance[seq_len(min(length(importance), most_ranked_inputs))]
    notes <- c("note_forest", fitted$importance_note, if (fitted$is_coarse) "note_forest_time_grid")
    list(importance_map = list(name = as.character(names(shown)), value = unname(shown)), notes_list = notes)
  }
)

# ranger compares all pairs of a tree's out-of-bag rows, once for each predictor. So a second forest is grown with only
# some rows out of its bags: 1,000, or more where that many would hold under 200 events.
held_out_importance <- function(model, data, horizons) {
  held_out <- sample.int(nrow(data), min(max(1000, 200 / mean(data$.y)), nrow(data) / 3))
  data$.weights <- replace(data$.weights %||% rep(1, nrow(data)), held_out, 0)
  grow_forest(model, data, horizons, "permutation", holdout = TRUE)$fit$variable.importance
}

# ranger goes through a data frame column by column, which only factors need.
ranger_inputs <- function(frame) if (any(vapply(frame, is.factor, NA))) frame else as_numbers(frame)

# Every leaf holds a hazard for every time: gigabytes at 3,000 rows. So times are rounded up to a grid of event times,
# as ranger's `time.interest` does in the releases that have it.
time_grid <- function(data, points) {
  time <- data$.time
  grid <- sort(unique(time[data$.y == 1]))
  is_coarse <- length(grid) > points
  if (is_coarse) {
    grid <- grid[round(seq(1, length(grid), length.out = points))]
    time <- grid[pmin(findInterval(time, grid, left.open = TRUE) + 1L, points)]
  }
  list(y = survival::Surv(time, data$.y), is_coarse = is_coarse)
}

# The score is the cumulative hazard summed over the times, by which ranger itself ranks rows.
mortality_and_hazards <- function(hazards, steps) cbind(rowSums(hazards), cbind(0, hazards)[, steps + 1L, drop = FALSE])

# A leaf's whole curve would give away its rows' event times. Averaging over trees commutes with this reduction.
with_hazards_at_horizons <- function(predictor) {
  forest <- predictor$forest
  forest$chf <- lapply(forest$chf, function(nodes) {
    is_leaf <- lengths(nodes) > 0
    reduced <- mortality_and_hazards(do.call(rbind, nodes[is_leaf]), predictor$steps)
    replace(nodes, is_leaf, unname(split(reduced, row(reduced))))
  })
  forest$unique.death.times <- as.double(seq_len(1 + length(predictor$steps)))
  replace(predictor, c("forest", "is_reduced"), list(forest, TRUE))
}
