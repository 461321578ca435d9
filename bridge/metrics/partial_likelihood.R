# Of the training rows, and of all rows.
partial_likelihoods <- function(is_training, score, time, event, strata, weights, ties) {
  score <- score - mean(score)
  rows <- which(is_training)
  trained <- cox_fit(NULL, time[rows], event[rows], strata[rows], score[rows], weights[rows], ties)
  c(trained$loglik, cox_fit(NULL, time, event, strata, score, weights, ties)$loglik)
}
