kinds$lm <- list(
  bind = function(model) bind_regression(model, lm_solver, c("hat_values", "cross_products")),
  fit = function(model, data, horizons) {
    fitted <- linear_fitted(model, formula_fit(model, data, quote(lm())), data)
    fitted$predictor$link <- "identity"
    c(fitted, list(predictions = linear_table(fitted$predictor, fitted$eta)))
  },
  predict = predict_linear,
  describe = function(model, fitted, data) {
    fit <- fitted$fit
    spread <- sqrt(deviance(fit) / fit$df.residual)
    c(
      describe_linear(fitted$predictor, fitted$design$term, spread * unscaled_se(fit), fit$df.residual),
      likelihood_criteria(fit, "gaussian"),
      list(residual_sd = spread, coefficient_interval = "t")
    )
  }
)

# As summary.lm and summary.glm have it, with NA for an aliased term.
unscaled_se <- function(fit) {
  se <- rep(NA_real_, length(coef(fit)))
  kept <- seq_len(fit$rank)
  if (fit$rank) se[fit$qr$pivot[kept]] <- sqrt(diag(chol2inv(fit$qr$qr[kept, kept, drop = FALSE])))
  se
}

# Least squares from the cross-products of all rows, corrected by those that a split leaves out or repeats.
lm_solver <- function(design, model, reused) {
  basis <- conditioned_basis(design$x)
  if (is.null(basis)) return(NULL)
  z <- basis$z
  weights <- model$data$.weights
  target <- model$data$.y - design$offset %||% 0
  if (!is.null(weights)) target <- target * weights
  gram <- if (is.null(weights)) basis$gram else crossprod(z * sqrt(weights))
  solved <- function(gram, products) {
    inverse <- invert_gram(gram, basis$scale)
    if (!is.null(inverse)) list(link = "identity", coefficients = basis$back %*% (inverse %*% products))
  }
  # Outcomes are summed afresh, so that not even the rounding error of a held-out one reaches its prediction.
  list(cross_products = function(split, horizons) {
    counts <- split$counts
    subtracts <- !split$has_copies && 2 * length(split$train) > nrow(z)
    rows <- if (subtracts) split$left_out else which(counts > 0L)
    mass <- if (subtracts) weights[rows] else counts[rows] * weights[rows] %||% 1
    part <- crossprod(if (is.null(mass)) z[rows, , drop = FALSE] else z[rows, , drop = FALSE] * sqrt(mass))
    solved(if (subtracts) gram - part else part, crossprod(z, counts * target))
  })
}

# Each row's prediction by the fit without it, from the hat values. NA where a row all but fixes its own fit.
leave_one_out <- function(model) {
  whole <- model$whole
  held_out <- rep(NA_real_, nrow(model$data))
  prepared <- if (whole$shared && length(model$routes)) environment(model$routes[[1]])
  fit <- if (!is.null(prepared)) prepared$solved(prepared$gram, crossprod(prepared$z, prepared$target))
  if (!is.null(fit)) {
    hat <- rowSums((prepared$z %*% backsolve(chol(prepared$gram), diag(ncol(prepared$z))))^2) * prepared$weights %||% 1
    held_out <- (linear_part(whole$design, fit$coefficients) - hat * model$data$.y) / (1 - hat)
    held_out[hat > 0.999] <- NA
  }
  cbind(held_out, held_out)
}
