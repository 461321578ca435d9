# Parses formulas without evaluating them, and evaluates the expressions that have passed the check.

chained_operators <- c("+", "-", "*", "/", ":", "&", "|")

function_name <- function(head) {
  if (is.symbol(head)) as.character(head) else paste(deparse(head, nlines = 1L), collapse = "")
}

# a + b + c as one call of three operands, so that a long sum is not a deep tree.
operands <- function(call) {
  head <- call[[1L]]
  continues <- function(node) is.call(node) && length(node) == 3L && identical(node[[1L]], head)
  if (!function_name(head) %in% chained_operators || !continues(call)) return(as.list(call)[-1L])
  found <- list()
  while (continues(call[[2L]])) {
    found[length(found) + 1L] <- list(call[[3L]])
    call <- call[[2L]]
  }
  c(list(call[[2L]], call[[3L]]), rev(found))
}

# The nodes in prefix order. A call's `size` is its number of arguments.
parse_formula <- function(text, deepest) {
  kinds <- texts <- keywords <- sizes <- character()
  add <- function(kind, text, keyword, size = 0L) {
    at <- length(kinds) + 1L
    kinds[at] <<- kind
    texts[at] <<- text
    keywords[at] <<- keyword
    sizes[at] <<- size
  }
  visit <- function(node, keyword, depth) {
    if (depth > deepest) stop("it is nested more than ", deepest, " deep")
    if (is.symbol(node)) return(add("name", as.character(node), keyword))
    if (!is.call(node)) {
      if (!is.atomic(node) || length(node) != 1L || is.na(node)) return(add("other", deparse(node)[1L], keyword))
      if (is.character(node) && !validUTF8(node)) stop("a quoted text is not valid UTF-8")
      return(add(typeof(node), if (is.double(node)) sprintf("%.17g", node) else as.character(node), keyword))
    }
    arguments <- operands(node)
    given <- names(arguments) %||% character(length(arguments))
    add("call", function_name(node[[1L]]), keyword, length(arguments))
    for (i in seq_along(arguments)) {
      if (identical(arguments[[i]], quote(expr = ))) stop("an argument is empty")
      visit(arguments[[i]], given[i], depth + 1L)
    }
  }
  attempt({
    parsed <- parse(text = text, keep.source = FALSE, encoding = "UTF-8")
    if (length(parsed) != 1L) stop("it must be exactly one expression")
    visit(parsed[[1L]], "", 1L)
    list(kinds, enc2utf8(texts), enc2utf8(keywords), sizes)
  })
}

value_on <- function(expression, data) {
  value <- eval(expression, data, formula_scope)
  if (!is.atomic(value) || NROW(value) != nrow(data)) stop("it does not give one value for each row")
  value
}

# The first row that has all its columns and still gets no value, or 0.
first_undefined <- function(value, inputs) {
  undefined <- if (is.numeric(value)) !is.finite(value) else is.na(value)
  if (is.matrix(undefined)) undefined <- rowSums(undefined) > 0
  if (!any(undefined)) return(0L)
  match(TRUE, undefined & complete.cases(inputs), nomatch = 0L)
}

# Whether some rows, taken apart from the rest, get the values that they got among them all.
is_row_wise <- function(expression, inputs) {
  inputs <- take_rows(inputs, which(complete.cases(inputs)))
  whole <- value_on(expression, inputs)
  learnt <- makepredictcall(whole, expression)
  cells <- function(value) matrix(if (is.factor(value)) as.character(value) else c(unclass(value)), NROW(value))
  expected <- cells(whole)
  ranked <- order(inputs[[1L]])
  lower <- seq_len(length(ranked) %/% 2L)
  alone <- ranked[unique(round(seq(1, length(ranked), length.out = 12L)))]
  agrees <- function(rows) {
    again <- attempt(cells(value_on(learnt, take_rows(inputs, rows))))$value
    isTRUE(all.equal(again, expected[rows, , drop = FALSE], tolerance = 1e-10))
  }
  all(vapply(c(list(ranked[lower], rev(ranked[-lower])), as.list(alone)), agrees, logical(1L)))
}

as_column <- function(value) {
  if (NCOL(value) != 1L) stop("it gives several columns")
  if (is.character(value)) value <- factor(value)
  type <- if (is.factor(value)) "categorical" else if (is.logical(value)) "logical" else "numeric"
  list(values = as.double(unclass(value)) - is.factor(value), type = type, levels = as.character(levels(value)))
}

evaluate_expression <- function(source, data, keep, probe) {
  attempt({
    expression <- str2lang(source)
    inputs <- as_frame(unclass(data)[intersect(all.vars(expression), names(data))])
    value <- value_on(expression, inputs)
    undefined <- first_undefined(value, inputs)
    list(
      undefined = undefined,
      row_wise = !probe || undefined > 0L || is_row_wise(expression, inputs),
      column = if (keep) as_column(value)
    )
  })
}

tie_times <- function(time) survival::aeqSurv(survival::Surv(time))[, 1L]
