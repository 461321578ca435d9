# NaN for a mean that the family does not allow.
unit_deviance <- function(family, y, mu) {
  allowed <- if (family == "gaussian") TRUE else mu > 0 & (family != "binomial" | mu < 1)
  replace(get(family, mode = "function")()$dev.resids(y, mu, 1), !allowed, NaN)
}
