# Predicting from, and describing, any model with a linear predictor. Such a predictor holds `blueprint` and
# `coefficients`, with `link` or, for survival, what `cox_baseline` gives.

linear_part <- function(design, coefficients) {
  eta <- linear_combination(design$x, replace(coefficients, is.na(coefficients), 0))
  if (!is.null(design$offset)) eta <- eta + design$offset
  if (any(design$unseen)) eta[design$unseen] <- NA
  eta
}

predict_linear <- function(predictor, data) {
  design <- build_design(predictor$blueprint, data)
  linear_table(predictor, linear_part(design, predictor$coefficients), design$strata)
}

linear_table <- function(predictor, eta, strata = NULL) {
  if (!is.finite(crossprod(eta))) eta[!is.finite(eta)] <- NA
  if (is.null(predictor$link)) {
    score <- eta - predictor$centre
    if (is.null(predictor$hazard)) return(cbind(score))
    stratum <- if (is.null(strata)) rep(1L, length(eta)) else match(strata, predictor$strata)
    return(cbind(score, -expm1(-predictor$hazard[stratum, , drop = FALSE] * exp(score))))
  }
  response <- make.link(predictor$link)$linkinv(eta)
  if (anyNA(eta)) response[is.na(eta)] <- NA
  score <- switch(predictor$link, inverse = , sqrt = response, `1/mu^2` = -eta, eta)
  cbind(score, response)
}

# The cumulative hazard in each stratum at each horizon, for a linear predictor of `centre`.
cox_baseline <- function(eta, centre, time, event, weights, strata, ties, horizons) {
  if (!length(horizons)) return(list(centre = centre))
  sorted <- if (is.unsorted(time)) order(time) else seq_along(time)
  groups <- if (is.null(strata)) list(sorted) else split(sorted, strata[sorted])
  hazard <- vapply(groups, function(rows) {
    cumulative_hazard(time[rows], event[rows], weights[rows], exp(eta[rows] - centre), ties, horizons)
  }, horizons)
  list(centre = centre, strata = names(groups), hazard = matrix(hazard, ncol = length(horizons), byrow = TRUE))
}

# `term` is each coefficient's term, from its design. Without `se`, only the estimates are given.
describe_linear <- function(predictor, term, se = NULL, df = Inf) {
  estimate <- predictor$coefficients
  rows <- c(list(term = as.character(names(estimate)), estimate = as.double(estimate)), origins(names(estimate), term, predictor))
  if (!is.null(se)) {
    reach <- qt(0.975, df) * se
    rows <- c(rows, list(se = se, lower = estimate - reach, upper = estimate + reach, p_value = 2 * pt(-abs(estimate / se), df)))
  }
  hazard <- predictor$hazard
  list(
    coefficients_rows = rows,
    parameters = sum(!is.na(estimate) & names(estimate) != "(Intercept)"),
    bases_each = learnt_bases(predictor$blueprint),
    centre = predictor$centre,
    baseline_survival_rows = if (!is.null(hazard)) {
      list(horizon = predictor$horizons[col(hazard)], stratum = predictor$strata[row(hazard)], survival = exp(-c(hazard)))
    }
  )
}

# The column and level behind each coefficient that stands for a bare column or one level of it.
origins <- function(names, term, predictor) {
  column <- vapply(unique(term[term != "(Intercept)"]), function(label) {
    variable <- without_relevel(str2lang(label))
    if (is_call_to(variable, "factor") || is_call_to(variable, "as.factor")) variable <- variable[[2]]
    if (is.name(variable)) as.character(variable) else NA_character_
  }, "")[term]
  level <- substring(as.character(names), nchar(term) + 1L)
  ordered <- names(Filter(function(known) "ordered" %in% known$class, predictor$blueprint$factors))
  column[column %in% ordered | term %in% ordered] <- NA
  list(column = unname(column), level = replace(level, is.na(column) | !nzchar(level), NA))
}

# The positions of the variables that learnt constants, such as knots, from the rows.
learning_variables <- function(terms) {
  if (is.null(terms)) return(integer())
  which(!as.logical(mapply(identical, variables_of(terms), as.list(attr(terms, "predvars"))[-1])))
}

learnt_bases <- function(blueprint) {
  lapply(learning_variables(blueprint$terms), function(position) {
    call <- attr(blueprint$terms, "predvars")[[position + 1L]]
    list(
      term = blueprint$variables[position], call = deparse1(call),
      knots_list = as.double(call$knots), boundary_knots_list = as.double(call$Boundary.knots)
    )
  })
}

likelihood_criteria <- function(fit, family) {
  likelihood <- logLik(fit)
  if (!is.finite(likelihood)) return(list(criteria_reason = "no_likelihood"))
  list(aic = AIC(likelihood), bic = BIC(likelihood), minus2loglik = -2 * c(likelihood), likelihood = family)
}
