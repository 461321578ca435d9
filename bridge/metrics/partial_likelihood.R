partial_likelihood <- function(score, time, event, strata, weights, ties) {
  cox_fit(NULL, time, event, strata, score - mean(score), weights, ties)$loglik
}
