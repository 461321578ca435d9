# Tests of whether cohorts differ in one variable. Each gives the test's name and its P value.

compare_numbers <- function(groups) {
  two <- length(groups) == 2L
  p_value <- if (sum(lengths(groups)) > 5000L) {
    large_rank_test(groups)
  } else if (two) {
    wilcox.test(groups[[1L]], groups[[2L]])$p.value
  } else {
    kruskal.test(groups)$p.value
  }
  list(if (two) "wilcoxon" else "kruskal", p_value)
}

# The same two tests. R's own count ties with table(), which takes seconds on a large cohort.
large_rank_test <- function(groups) {
  sizes <- as.double(lengths(groups))
  n <- sum(sizes)
  values <- unlist(groups)
  sorted <- order(values, method = "radix")
  ties <- rle(values[sorted])$lengths
  ranks <- double(n)
  ranks[sorted] <- rep(cumsum(ties) - (ties - 1) / 2, ties)
  excess <- diff(c(0, cumsum(ranks - (n + 1) / 2)[cumsum(sizes)]))
  variance <- (n^3 - n - sum(ties^3 - ties)) / (12 * (n - 1))
  if (length(ties) == 1L) return(NaN)
  if (length(groups) > 2L) return(pchisq(sum(excess^2 / sizes) / variance, length(groups) - 1L, lower.tail = FALSE))
  2 * pnorm(-max(abs(excess[1L]) - 0.5, 0) / sqrt(variance * prod(sizes) / n))
}

# Fisher's test where an expected count is under 5, unless the table is too large for it.
compare_counts <- function(counts) {
  expected <- outer(rowSums(counts), colSums(counts)) / sum(counts)
  exact <- if (any(expected < 5) && length(counts) <= 20L) attempt(fisher.test(counts, conf.int = FALSE)$p.value)$value
  if (is.null(exact)) list("chi_squared", chisq.test(counts)$p.value) else list("fisher", exact)
}
