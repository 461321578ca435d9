# One hidden layer. Inputs, and a continuous outcome, are standardised by the training rows: without that the hidden
# units saturate and the net predicts a constant.

# nnet's optimiser holds a matrix of weights by weights.
most_net_weights <- 5000

kinds$nnet <- list(
  bind = function(model) {
    refuse_features(model, c("offset", "strata", "no_intercept"))
    data <- filled_rows(model)
    inputs <- ncol(build_design(learn_blueprint(model$right, data, intercept = FALSE), data)$x)
    weights <- (inputs + 2) * model$options$size + 1
    if (weights > most_net_weights) {
      stop("the net would have ", weights, " weights, and the limit is ", most_net_weights, ". Use a smaller size.")
    }
  },
  fit = function(model, data, horizons) {
    require_events(model, data)
    options <- model$options
    is_binary <- model$outcome == "binary"
    blueprint <- learn_blueprint(model$right, data, intercept = FALSE)
    x <- build_design(blueprint, data)$x
    # A column that is constant here keeps its random starting weights, so it must stay 0 in new rows too.
    spread <- replace(attr(scale(x), "scaled:scale"), apply(x, 2, function(values) all(values == values[1])), Inf)
    predictor <- list(
      blueprint = blueprint, means = colMeans(x), spread = spread,
      outcome_mean = if (is_binary) 0 else mean(data$.y), outcome_spread = if (is_binary) 1 else sd(data$.y)
    )
    net <- nnet::nnet(
      scale(x, predictor$means, spread), (data$.y - predictor$outcome_mean) / predictor$outcome_spread,
      weights = data$.weights %||% rep(1, nrow(data)), size = options$size, decay = options$decay, maxit = options$maxit,
      entropy = is_binary, linout = !is_binary, MaxNWts = most_net_weights, trace = FALSE
    )
    needed <- c("n", "nunits", "nconn", "conn", "nsunits", "entropy", "softmax", "censored", "wts")
    predictor$net <- structure(net[needed], class = "nnet")
    list(predictor = predictor, notes = list(net_not_converged = if (net$convergence) paste("maxit =", options$maxit)))
  },
  predict = function(predictor, data) {
    design <- build_design(predictor$blueprint, data)
    table_for(usable_rows(design), 2, function(rows) {
      output <- predict(predictor$net, scale(design$x[rows, , drop = FALSE], predictor$means, predictor$spread))
      predictor$outcome_mean + predictor$outcome_spread * c(output)
    })
  },
  describe = function(model, fitted, data) list(parameters = length(fitted$predictor$net$wts), notes_list = "note_nnet")
)
