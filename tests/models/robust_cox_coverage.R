# The coverage of robust_cox's 95% intervals, as docs/models.md quotes it. Run from the project's root.

for (file in c("r/session.R", "r/fitters.R", "models/r_engine.R", "models/linear.R", "models/robust_cox.R")) {
  source(file.path("bridge", file))
}

truth <- c(0.7, -0.5)
simulate <- function(rows, contaminated) {
  z <- cbind(rnorm(rows), rbinom(rows, 1, 0.4))
  time <- rexp(rows, exp(z %*% truth))
  censoring <- rexp(rows, 0.4)
  is_wrong <- runif(rows) < contaminated
  z[is_wrong, 1] <- rnorm(sum(is_wrong), 0, 4)
  z <- scale(z, scale = FALSE)
  is_event <- time <= censoring
  time <- pmin(time, censoring)
  start <- cox_fit(z, time, as.double(is_event), NULL, NULL, NULL, "breslow")$coefficients
  fit <- bednarski(z, time, is_event, start, 0.95)
  c(estimate = fit$coefficients, covered = abs(fit$coefficients - truth) < qnorm(0.975) * sandwich_se(fit, z), cox = start)
}

set.seed(1)
cases <- data.frame(rows = c(150, 500, 500), contaminated = c(0, 0, 0.03))
means <- mapply(function(...) rowMeans(sapply(1:400, function(run) simulate(...))), cases$rows, cases$contaminated)
print(cbind(cases, round(t(means), 3)))
