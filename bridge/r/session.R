# What every script may use.

Sys.setlocale("LC_COLLATE", "C") # factor() then orders text by code point
options(warn = -1, expressions = 100000, matprod = "blas")

`%||%` <- function(value, otherwise) if (is.null(value)) otherwise else value

source_compiled <- function(path, scope) {
  for (definition in parse(path, keep.source = FALSE)) eval(compiler::compile(definition, scope, list(suppressAll = TRUE)), scope)
}

has_package <- function(name) requireNamespace(name, quietly = TRUE)

version_of <- function(name) unname(getNamespaceVersion(name))

last_error <- function() trimws(gsub("\\s+", " ", sub("(?s)^Error( in .*? :|:)", "", geterrmessage(), perl = TRUE)))

# Where a formula finds its functions. survival is slow to load, so it waits until a formula names it.
formula_scope <- new.env(parent = asNamespace("stats"))
delayedAssign("ns", splines::ns, assign.env = formula_scope)
delayedAssign("bs", splines::bs, assign.env = formula_scope)
delayedAssign("Surv", survival::Surv, assign.env = formula_scope)
delayedAssign("strata", survival::strata, assign.env = formula_scope)
delayedAssign("cluster", survival::cluster, assign.env = formula_scope)

as_frame <- function(columns, rows = NROW(columns[[1]])) {
  attributes(columns) <- list(names = names(columns), class = "data.frame", row.names = .set_row_names(as.integer(rows)))
  columns
}

# data[rows, ], without the cost of making row names unique.
take_rows <- function(data, rows) as_frame(lapply(unclass(data), `[`, rows), length(rows))

seed_r <- function(seed, sample_kind) set.seed(seed, "Mersenne-Twister", "Inversion", sample_kind)

pchisq_upper <- function(statistic, df) pchisq(statistic, df, lower.tail = FALSE)

# The value with the warnings that it raised, or else the error's message.
attempt <- function(expression) {
  warnings <- character()
  note <- function(condition) {
    # dpois quotes each row's value, which must stay out of the results.
    warnings <<- union(warnings, trimws(sub("(non-integer x) = .*", "\\1", conditionMessage(condition))))
    invokeRestart("muffleWarning")
  }
  tryCatch(
    list(value = withCallingHandlers(expression, warning = note), warnings = warnings),
    error = function(condition) list(error = conditionMessage(condition))
  )
}
