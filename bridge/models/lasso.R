# The penalty is found at glmnet's default tolerance, and the coefficients there are solved to a tight one. Along the
# whole path that would cost several times more, and often fail to converge at its far end.

# A tolerance bounds a squared step, so 1e-14 leaves correlated terms about 1e-6 from the optimum. Nearly collinear
# terms can put it out of reach, and then the next is tried.
lasso_tolerances <- c(1e-18, 1e-14, 1e-10)
most_listed_terms <- 50

kinds$lasso <- list(
  bind = function(model) {
    refuse_features(model, "no_intercept")
    model$free_terms <- unpenalised_terms(model)
    model$family <- switch(model$outcome, continuous = "gaussian", binary = "binomial", survival = "cox")
    model$is_recent <- "cox.ties" %in% names(formals(glmnet::glmnet))
    model$ties <- if (model$is_recent) model$options$ties else "breslow"
  },
  fit = function(model, data, horizons) {
    require_events(model, data)
    blueprint <- learn_blueprint(model$right, data, model$family != "cox")
    design <- build_design(blueprint, data)
    problem <- lasso_problem(model, design, data)
    search <- if (is.character(model$options$lambda)) search_penalty(model, problem, data$.fold)
    problem$alpha <- search$alpha %||% model$options$alpha
    penalty <- search$penalty %||% model$options$lambda
    coefficients <- setNames(solve_lasso(model, problem, penalty)[seq_along(design$term)], colnames(design$x))
    eta <- linear_part(design, coefficients)
    predictor <- without_dropped_columns(blueprint, coefficients, design$term)
    predictor <- c(predictor, switch(model$family,
      gaussian = list(link = "identity"),
      binomial = list(link = "logit"),
      cox = cox_baseline(eta, mean(eta), data$.time, data$.y, data$.weights, design$strata, model$ties, horizons)
    ))
    selects <- any(unlist(model$options$alpha) > 0)
    list(
      predictor = predictor, kept = if (selects) names(which(coefficients != 0 & design$term != "(Intercept)")),
      design = design, problem = problem, search = search, penalty = penalty, coefficients = coefficients, eta = eta
    )
  },
  predict = predict_linear,
  describe = function(model, fitted, data) {
    term <- fitted$design$term
    is_kept <- fitted$coefficients != 0 & term != "(Intercept)"
    listed <- is_kept | term == "(Intercept)" | length(term) <= most_listed_terms
    shown <- replace(fitted$predictor, "coefficients", list(fitted$coefficients[listed]))
    notes <- c(
      "note_penalised", if (!any(is_kept)) "note_lasso_empty", if (!all(listed)) "note_lasso_kept_only",
      if (isTRUE(fitted$search$at_end)) "note_lasso_path_end",
      if (model$family == "cox" && model$ties != model$options$ties) "note_lasso_breslow"
    )
    c(
      replace(describe_linear(shown, term[listed]), "parameters", sum(is_kept)),
      lasso_criteria(model, fitted, data, sum(is_kept)),
      list(
        ratio = switch(model$family, binomial = "odds", cox = "hazard"), notes_list = notes,
        path = lasso_path(model, fitted), tuning = alpha_tuning(model, fitted$search, data)
      )
    )
  }
)

# Each is written as in the formula, or as a column's name without its backticks.
unpenalised_terms <- function(model) {
  right <- model$right
  asked <- as.character(model$options$unpenalised)
  if (!length(asked)) return(character())
  terms <- if (right$plain) right$columns else setdiff(labels(right$terms), term_features(right$terms)$strata)
  bare <- function(labels) gsub("[` ]", "", labels)
  unknown <- asked[!bare(asked) %in% bare(terms)]
  if (length(unknown)) {
    shown <- paste(terms[seq_len(min(length(terms), 20))], collapse = ", ")
    stop('unpenalised names "', unknown[1], '", which is not among its terms: ', shown, ".")
  }
  is_free <- terms %in% asked | bare(terms) %in% bare(setdiff(asked, terms))
  if (all(is_free)) stop("every term is unpenalised, which is an ordinary regression.")
  if (right$plain) vapply(terms[is_free], function(term) deparse(as.name(term), backtick = TRUE), "") else terms[is_free]
}

# glmnet's arguments.
lasso_problem <- function(model, design, data) {
  columns <- design$term != "(Intercept)"
  x <- unname(design$x[, columns, drop = FALSE])
  factors <- as.numeric(!design$term[columns] %in% model$free_terms)
  # glmnet wants two columns, and passes over one that is constant.
  if (ncol(x) == 1L) {
    x <- cbind(x, 0)
    factors <- c(factors, 1)
  }
  problem <- list(
    x = x, y = data$.y, family = model$family, weights = data$.weights, offset = design$offset, penalty.factor = factors
  )
  if (model$family == "cox") {
    # glmnet 5.0 does not centre for this family, and can stop far from the optimum: 0.25 for 2.43 on the pbc data.
    problem$x <- x - rep(colMeans(x), each = nrow(x))
    if (!is.null(design$offset)) problem$offset <- design$offset - mean(design$offset)
    # glmnet refuses a time of 0. The partial likelihood reads only the order of the times.
    problem$y <- survival::Surv(rank(data$.time, ties.method = "min") / nrow(data), data$.y)
    if (!is.null(design$strata)) problem$y <- glmnet::stratifySurv(problem$y, as.integer(factor(design$strata)))
    if (model$is_recent) problem$cox.ties <- model$ties
  }
  problem
}

# The intercept, where there is one, and the coefficients. Larger penalties lead up to it, as glmnet needs warm starts.
solve_lasso <- function(model, problem, penalty) {
  penalties <- unique(penalty * 2^(4:0))
  for (tolerance in if (model$family == "cox") lasso_tolerances[-1] else lasso_tolerances) {
    precision <- list(thresh = tolerance, maxit = 1e6)
    arguments <- c(problem, list(lambda = penalties), if (model$is_recent) list(control = precision) else precision)
    fit <- suppressWarnings(call_glmnet(quote(glmnet::glmnet), arguments))
    has_converged <- fit$jerr == 0 && length(fit$lambda) == length(penalties)
    if (has_converged) break
  }
  if (!has_converged) stop("glmnet did not converge at the chosen lambda")
  if (tolerance == max(lasso_tolerances)) warning("glmnet converged only at thresh = 1e-10, so the coefficients are inexact")
  slopes <- fit$beta[, length(penalties)]
  # At the very penalty where a term enters, rounding alone decides whether it has.
  entered <- which(slopes != 0)
  spread <- apply(problem$x[, entered, drop = FALSE], 2, sd) / if (model$family == "gaussian") sd(problem$y) else 1
  if (problem$alpha > 0) slopes[entered[abs(slopes[entered]) * spread < 1e-9]] <- 0
  unname(c(fit$a0[length(penalties)], slopes))
}

# Of bare columns, prediction needs only those kept. A factor stays, so that a new level is still noticed.
without_dropped_columns <- function(blueprint, coefficients, term) {
  if (!is.null(blueprint$terms)) return(list(blueprint = blueprint, coefficients = coefficients))
  labels <- unique(term[term != "(Intercept)"])
  needed <- labels %in% term[coefficients != 0] | blueprint$variables %in% names(blueprint$factors)
  blueprint$variables <- blueprint$variables[needed]
  list(blueprint = blueprint, coefficients = coefficients[!term %in% labels[!needed]])
}

# The count of kept terms estimates the degrees of freedom of the lasso alone (Zou, Hastie and Tibshirani 2007).
lasso_criteria <- function(model, fitted, data, kept) {
  if (fitted$problem$alpha < 1) return(list(criteria_reason = "criteria_ridge"))
  eta <- fitted$eta
  weights <- data$.weights
  y <- data$.y
  if (model$family == "cox") {
    strata <- if (!is.null(fitted$design$strata)) as.integer(factor(fitted$design$strata))
    likelihood <- cox_fit(matrix(0, length(y), 0), data$.time, y, strata, eta - mean(eta), weights, model$ties)$loglik
    size <- sum(y)
  } else {
    fit <- suppressWarnings(glm(y ~ 0, model$family, weights = weights, offset = eta))
    likelihood <- c(logLik(fit))
    kept <- kept + if (model$family == "gaussian") 2 else 1
    size <- nobs(fit)
  }
  list(
    aic = 2 * kept - 2 * likelihood, bic = log(size) * kept - 2 * likelihood, minus2loglik = -2 * likelihood,
    criteria_approximate = TRUE, criteria_reason = "criteria_penalised"
  )
}
