# Choosing the lasso's penalty by glmnet's own cross-validation, and describing that search.

most_path_terms <- 30

# Arguments go by name, as glmnet keeps its call and would deparse their values.
call_glmnet <- function(fitter, arguments) {
  eval(as.call(c(fitter, sapply(names(arguments), as.name, simplify = FALSE))), arguments)
}

# Every alpha meets the same folds, so their errors can be compared without a second level of cross-validation.
search_penalty <- function(model, problem, folds) {
  alphas <- unlist(model$options$alpha)
  curves <- lapply(alphas, function(alpha) error_curve(c(problem, list(alpha = alpha, foldid = folds))))
  best <- which.min(vapply(curves, function(curve) min(curve$cvm), 0))
  curve <- curves[[best]]
  penalty <- curve[[paste0("lambda.", model$options$lambda)]]
  list(alpha = alphas[best], penalty = penalty, curve = curve, curves = curves, at_end = penalty == min(curve$lambda))
}

# With many columns for its events, nearly all of a Cox path's time goes on its overfitted end. So the first steps of
# the same path are tried first. The last few are not used, as a fold's own path may have stopped short of them.
error_curve <- function(arguments) {
  cross_validate <- function(...) call_glmnet(quote(glmnet::cv.glmnet), c(arguments, list(...)))
  if (arguments$family != "cox") return(cross_validate())
  x <- arguments$x
  ratio <- if (nrow(x) < ncol(x)) 1e-2 else 1e-4
  is_crowded <- arguments$alpha > 0 && ncol(x) > sum(arguments$y[, "status"]) / 4
  for (steps in if (is_crowded) 1 + ceiling(99 * log(c(0.12, 0.04), ratio))) {
    curve <- until_overfitted(cross_validate(nlambda = steps, lambda.min.ratio = ratio^((steps - 1) / 99)))
    if (curve$is_cut && length(curve$lambda) <= steps - 4) return(curve)
  }
  until_overfitted(cross_validate())
}

# Far along a Cox path glmnet's deviance overflows, to values such as -7e34 that it then takes for the minimum.
# The curve ends once it is clearly worse than at its start, which comes long before.
until_overfitted <- function(curve) {
  error <- curve$cvm
  is_sound <- is.finite(error) & error >= 0
  end <- min(which(!is_sound) - 1L, which(error > error[1] + 2 * curve$cvsd[1]), length(error))
  if (!end) stop("glmnet's cross-validation gave no usable deviance")
  curve$is_cut <- end < length(error)
  for (part in c("lambda", "cvm", "cvsd")) curve[[part]] <- curve[[part]][seq_len(end)]
  best <- which.min(curve$cvm)
  curve$lambda.min <- curve$lambda[best]
  curve$lambda.1se <- curve$lambda[match(TRUE, curve$cvm <= curve$cvm[best] + curve$cvsd[best])]
  curve
}

lasso_measure <- function(model) if (model$family == "gaussian") "mse" else "deviance"

lasso_path <- function(model, fitted) {
  curve <- fitted$search$curve
  path <- curve$glmnet.fit %||% call_glmnet(quote(glmnet::glmnet), fitted$problem)
  penalties <- curve$lambda %||% path$lambda
  steps <- match(penalties, path$lambda)
  final <- fitted$coefficients[fitted$design$term != "(Intercept)"]
  entered <- which(Matrix::rowSums(path$beta != 0)[seq_along(final)] > 0)
  beta <- as.matrix(path$beta[entered, steps, drop = FALSE])
  spread <- apply(fitted$problem$x[, entered, drop = FALSE], 2, sd)
  largest <- order(-abs(final[entered]) * spread, -apply(abs(beta), 1, max) * spread)
  shown <- sort(largest[seq_len(min(length(largest), most_path_terms))])
  list(
    penalties_list = penalties, kept_list = path$df[steps], measure = lasso_measure(model), chosen = fitted$penalty,
    coefficients_map = list(name = as.character(names(final)[entered[shown]]), value = beta[shown, , drop = FALSE]),
    error_list = curve$cvm, error_se_list = curve$cvsd, at_minimum = curve$lambda.min, at_one_se = curve$lambda.1se
  )
}

alpha_tuning <- function(model, search, data) {
  if (length(search$curves) < 2) return(NULL)
  points <- Map(function(alpha, curve) {
    best <- which.min(curve$cvm)
    list(options = list(alpha = alpha), error = curve$cvm[best], se = curve$cvsd[best])
  }, unlist(model$options$alpha), search$curves)
  list(metric = lasso_measure(model), folds = max(data$.fold), points_each = points, chosen = list(alpha = search$alpha))
}
