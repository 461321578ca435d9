kinds$coxph <- list(
  bind = function(model) {
    if (length(model$right$strata)) model$right <- in_order_of_terms(model$right)
    bind_regression(model, if (model$options$ties != "exact") cox_solver, c("refined", "direct"))
  },
  fit = function(model, data, horizons) {
    if (!any(data$.y == 1)) stop("the training rows hold no event")
    ties <- model$options$ties
    # Near-equal times were tied once, for all rows.
    fitter <- bquote(survival::coxph(ties = .(ties), timefix = FALSE, model = TRUE, x = TRUE))
    fitter$robust <- model$options$robust
    infinite <- NULL
    fit <- withCallingHandlers(formula_fit(model, with_row_names(data), fitter), warning = function(condition) {
      infinite <<- c(infinite, grep("may be infinite", conditionMessage(condition), value = TRUE))
    })
    fitted <- linear_fitted(model, fit, data)
    if (length(infinite)) fitted$notes$separation <- unbounded_terms(fit, infinite[length(infinite)], model)
    centre <- sum(coef(fit) * fit$means, na.rm = TRUE) + mean(fitted$design$offset %||% 0)
    strata <- fitted$design$strata
    baseline <- cox_baseline(fitted$eta, centre, data$.time, data$.y, data$.weights, strata, ties, horizons)
    fitted$predictor <- c(fitted$predictor, baseline)
    c(fitted, list(predictions = linear_table(fitted$predictor, fitted$eta, strata)))
  },
  predict = predict_linear,
  describe = function(model, fitted, data) {
    fit <- fitted$fit
    se <- if (length(coef(fit))) replace(sqrt(diag(fit$var)), is.na(coef(fit)), NA) else numeric()
    strata <- sort(vapply(model$right$strata, deparse1, ""))
    c(
      describe_linear(fitted$predictor, fitted$design$term, se),
      likelihood_criteria(fit, paste(c("cox", model$options$ties, strata), collapse = ", ")),
      list(
        ratio = "hazard", coefficient_interval = if (is.null(fit$naive.var)) "wald" else "sandwich",
        proportional_hazards_rows = hazards_test(fit), notes_list = if (!is.null(fit$naive.var)) "note_sandwich"
      )
    )
  }
)

# To drop the strata, coxph writes the formula anew, term by term. That can turn a:b into b:a, with other columns.
in_order_of_terms <- function(right) {
  variables <- variables_of(right$terms)
  is_strata <- vapply(variables, is_call_to, NA, "strata")
  present <- attr(right$terms, "factors") > 0
  if (length(labels(right$terms)) < sum(is_strata) + 2) return(right)
  if (any(present[is_strata, attr(right$terms, "order") > 1])) return(right) # then it keeps them
  refuse_bare_comparisons(right, "strata()")
  joined <- function(parts, operator) Reduce(function(left, right) call(operator, left, right), parts)
  terms <- lapply(seq_len(ncol(present)), function(term) joined(variables[present[, term]], ":"))
  right$expression <- joined(c(terms, variables[attr(right$terms, "offset")]), "+")
  right$terms <- terms(formula_of(NULL, right), specials = "strata")
  right
}

# Else coxph turns the row numbers into text anew for each column, which takes a third of its time or more.
with_row_names <- function(data) `attr<-`(data, "row.names", sprintf("%d", seq_len(nrow(data))))

# coxph names them by position. After step(), the warning may be of a model that was passed over.
unbounded_terms <- function(fit, warning, model) {
  names <- names(coef(fit))
  if (!is.null(model$options$step)) return(names[which(sqrt(diag(fit$var)) * apply(fit$x, 2, sd) > 20)])
  positions <- as.integer(regmatches(warning, gregexpr("[0-9]+", warning))[[1]])
  if (length(positions)) names[positions] else names
}

hazards_test <- function(fit) {
  table <- tryCatch(survival::cox.zph(fit)$table, error = function(condition) NULL)
  if (!is.null(table)) list(term = rownames(table), statistic = table[, 1], df = table[, 2], p_value = table[, 3])
}
