# What lm, glm and coxph share: the formula call and stepwise selection.

most_columns <- 2000

bind_regression <- function(model, solver, route_names) {
  if (length(model$right$columns) > most_columns) {
    stop("it has over ", most_columns, " columns, which calls for the lasso or a forest")
  }
  if (!is.null(model$options$step) && !model$right$plain) refuse_bare_comparisons(model$right, "step")
  if (is.null(model$options$step) && !is.null(solver)) list2env(list(solver = solver, route_names = route_names), model)
  model$is_cox <- model$outcome == "survival"
  delayedAssign("whole", whole_design(model), assign.env = model)
  delayedAssign("routes", solver(model$whole$design, model, reused = TRUE), assign.env = model)
}

# Where R rebuilds a formula from its terms' text, a + (b > 1) becomes the one term a + b > 1.
refuse_bare_comparisons <- function(right, cause) {
  for (variable in Filter(is.call, variables_of(right$terms))) {
    if (deparse1(variable[[1]]) %in% c("<", ">", "<=", ">=", "==", "!=", "&", "|", "!")) {
      stop("with ", cause, ", R misreads (", deparse1(variable), "). Write I(", deparse1(variable), ").")
    }
  }
}

# `fitter` is quoted, with any options in place. The call is made where step() can make it again.
formula_fit <- function(model, data, fitter) {
  response <- if (model$is_cox) quote(Surv(.time, .y)) else quote(.y)
  home <- list2env(list(.data = data), parent = formula_scope)
  fitter$formula <- `environment<-`(formula_of(response, model$right), home)
  fitter$data <- quote(.data)
  fitter$na.action <- quote(na.pass)
  if (!is.null(data$.weights)) fitter$weights <- quote(.weights)
  if (!is.null(data$.cluster)) fitter$cluster <- quote(.cluster)
  home$.fit <- tryCatch(eval(fitter, home), error = function(condition) {
    if (model$is_cox || !startsWith(conditionMessage(condition), "contrasts can be applied only")) stop(condition)
    fitter$formula <- with_lone_levels(fitter$formula, data)
    structure(eval(fitter, home), has_lone_levels = TRUE)
  })
  if (is.null(model$options$step)) return(home$.fit)
  penalty <- if (model$options$step == "aic") 2 else log(nobs(home$.fit))
  strata <- grep("^strata\\(", labels(terms(home$.fit)), value = TRUE)
  # Strata define the likelihood, so AIC cannot judge them.
  scope <- list(lower = reformulate(c("1", strata)))
  eval(bquote(step(.fit, .(scope), direction = "backward", trace = 0, k = .(penalty))), home)
}

# lm cannot code a factor with one level. As a column of ones it is aliased, and a row with another level gets NA.
with_lone_levels <- function(formula, data) {
  frame <- model.frame(formula, data)
  terms <- attr(frame, "terms")
  is_lone <- function(values) (is.factor(values) || is.character(values)) && length(unique(values)) == 1L
  for (position in which(vapply(frame, is_lone, NA))) {
    variable <- without_relevel(attr(terms, "predvars")[[position + 1L]])
    level <- as.character(frame[[position]][1])
    attr(terms, "predvars")[[position + 1L]] <- bquote(ifelse(as.character(.(variable)) == .(level), 1, NA_real_))
  }
  terms
}

# The predictor, less its link or baseline, and the training rows' design and linear predictor.
linear_fitted <- function(model, fit, data) {
  coefficients <- coef(fit) %||% numeric()
  is_as_written <- is.null(model$options$step) && is.null(attr(fit, "has_lone_levels"))
  blueprint <- if (model$right$plain && is_as_written) {
    regression_blueprint(model, data)
  } else {
    blueprint_of(terms(fit), fit$model, !model$is_cox, model$is_cox)
  }
  # The quick routes then need not build the design of all rows again.
  design <- if (is_as_written && identical(data, model$data)) {
    (model$whole <- whole_design(model, blueprint))$design
  } else {
    build_design(blueprint, data)
  }
  if (!identical(as.character(names(coefficients)), as.character(colnames(design$x)))) {
    stop("the formula's terms cannot be rebuilt for new rows")
  }
  eta <- linear_part(design, coefficients)
  # R's own values differ from these by a constant at most. More would mean wrong predictions.
  gap <- eta - (fit$linear.predictors %||% fit$fitted.values)
  if (!isTRUE(max(gap) - min(gap) <= 1e-5 * max(1, abs(eta)))) stop("the fit is too unstable to apply to new rows")
  list(
    fit = fit, design = design, eta = eta,
    predictor = list(blueprint = blueprint, coefficients = coefficients),
    notes = list(aliased = names(coefficients)[is.na(coefficients)]),
    kept = if (!is.null(model$options$step)) as.character(labels(terms(fit)))
  )
}

# Irregular weights keep a combination of the columns out of every smaller span, and draw no random numbers.
design_probe <- function(model) {
  if (is.null(model$solver)) return(NULL)
  design <- model$whole$design
  size <- sqrt(colMeans(design$x^2))
  linear_part(design, (2 + sin(seq_along(size)^2)) / replace(size, size == 0, 1))
}

spans <- function(model, probes) {
  design <- model$whole$design
  probes <- probes - design$offset %||% 0
  left <- qr.resid(qr(cbind(design$x, if (model$is_cox) 1)), probes)
  colSums(left^2) <= 1e-16 * pmax(colSums(probes^2), 1e-12)
}
