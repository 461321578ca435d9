# Python fits an estimator. R learns its inputs from the training rows, so that they are those of the other kinds.

kinds$estimator <- list(
  bind = function(model) {
    refuse_features(model, c("offset", "strata", "no_intercept"))
    if (model$options$inputs == "columns" && !model$right$plain) {
      stop('inputs = "columns" hands over the columns as they are, so the formula can only join their names with +.')
    }
  }
)

# `recipe` holds all that was learnt, and makes the same inputs for new rows.
split_inputs <- function(model, train, test) {
  with_notes({
    data <- take_rows(model$data, train)
    require_events(model, data)
    fills <- if (model$impute) learn_fills(data, model$right$columns)
    blueprint <- learn_blueprint(model$right, fill_gaps(data, fills), intercept = FALSE)
    recipe <- list(blueprint = blueprint, fills = fills, as_columns = model$options$inputs == "columns")
    list(
      recipe = serialize(recipe, NULL), imputation = shown_fills(model, fills), train = inputs_of(recipe, data),
      test = if (length(test)) inputs_of(recipe, take_rows(model$data, test))
    )
  })
}

saved_inputs <- function(recipe, columns, rows) inputs_of(unserialize(recipe), as_frame(columns, rows))

# As columns, a factor goes as its codes, with the training rows' levels beside it.
inputs_of <- function(recipe, data) {
  data <- fill_gaps(data, recipe$fills)
  if (!recipe$as_columns) {
    design <- build_design(recipe$blueprint, data)
    return(list(x = design$x, names = colnames(design$x), usable = usable_rows(design)))
  }
  inputs <- input_frame(recipe$blueprint, data)
  factors <- recipe$blueprint$factors
  list(
    x = as_numbers(inputs$frame), names = names(inputs$frame), usable = inputs$usable,
    factors = lapply(factors, function(known) list(levels = known$levels, ordered = "ordered" %in% known$class))
  )
}
