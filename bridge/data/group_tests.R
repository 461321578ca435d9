# Tests of whether cohorts differ in one variable. Each gives the test's name and its P value.

compare_numbers <- function(groups) {
  if (length(groups) == 2L) return(list("wilcoxon", wilcox.test(groups[[1L]], groups[[2L]])$p.value))
  list("kruskal", kruskal.test(groups)$p.value)
}

# Fisher's test where an expected count is under 5, unless the table is too large for it.
compare_counts <- function(counts) {
  expected <- outer(rowSums(counts), colSums(counts)) / sum(counts)
  exact <- if (any(expected < 5) && length(counts) <= 20L) attempt(fisher.test(counts, conf.int = FALSE)$p.value)$value
  if (is.null(exact)) list("chi_squared", chisq.test(counts)$p.value) else list("fisher", exact)
}
