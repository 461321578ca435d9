# From a formula's right side to a design matrix. A blueprint holds what was learnt from the training rows, such as
# levels and knots, so that a row's columns never depend on the rows beside it.

is_call_to <- function(expression, name) is.call(expression) && identical(expression[[1]], as.name(name))

# `right` gains the parsed formula, less any cluster() term, which only standard errors need.
parse_right <- function(right) {
  right$columns <- as.character(right$columns)
  if (right$plain) return(right)
  clusters <- list()
  without_cluster <- function(expression) {
    if (is_call_to(expression, "cluster")) {
      clusters <<- c(clusters, expression[[2]])
      return(NULL)
    }
    if (!is_call_to(expression, "+") && !is_call_to(expression, "-")) return(expression)
    operands <- Filter(Negate(is.null), lapply(as.list(expression)[-1], without_cluster))
    if (length(operands)) as.call(c(expression[[1]], operands))
  }
  right$expression <- str2lang(right$source)
  if ("cluster" %in% all.names(right$expression)) right$expression <- without_cluster(right$expression) %||% 1
  if (length(clusters) > 1) stop("a formula can hold only one cluster()")
  right$cluster <- unlist(clusters)[[1]]
  right$terms <- terms(formula_of(NULL, right), specials = "strata")
  right$columns <- all.vars(right$expression)
  right$strata <- strata_arguments(right$terms)
  right
}

formula_of <- function(response, right) {
  expression <- right$expression %||% str2lang(right$source)
  structure(as.call(c(as.name("~"), response, expression)), class = "formula", .Environment = formula_scope)
}

variables_of <- function(terms) as.list(attr(terms, "variables"))[-1]

strata_arguments <- function(terms) {
  calls <- Filter(function(variable) is_call_to(variable, "strata"), variables_of(terms))
  arguments <- unlist(lapply(calls, function(call) as.list(call)[-1]))
  arguments[!(names(arguments) %||% character(length(arguments))) %in% c("na.group", "shortlabel", "sep")]
}

# strata() pads its labels to suit the rows at hand, so rows are matched to strata by the values themselves.
strata_of <- function(arguments, data) {
  if (length(arguments)) do.call(paste, c(unname(lapply(arguments, eval, data, formula_scope)), sep = ", "))
}

# `keep_levels` keeps a column for a level that the training rows lack, as coxph does and lm does not.
learn_blueprint <- function(right, data, intercept = TRUE, keep_levels = FALSE) {
  if (right$plain) return(blueprint_of(NULL, unclass(data)[right$columns], intercept, keep_levels))
  frame <- model.frame(right$terms, data, na.action = na.pass)
  blueprint_of(attr(frame, "terms"), frame, intercept, keep_levels)
}

# `terms` is NULL where the design is just the frame's columns. Without `intercept`, factors are coded as if with one.
blueprint_of <- function(terms, frame, intercept, keep_levels) {
  blueprint <- list(intercept = intercept, variables = names(frame))
  if (!is.null(terms)) {
    blueprint$variables <- names(frame)[setdiff(seq_along(variables_of(terms)), attr(terms, "response"))]
    terms <- delete.response(terms)
    if (!intercept) attr(terms, "intercept") <- 1L
    environment(terms) <- baseenv()
    attr(terms, "dataClasses") <- NULL
    factors <- attr(terms, "factors")
    used <- if (length(factors)) rowSums(factors) > 0 else logical(length(blueprint$variables))
    is_strata <- vapply(variables_of(terms), is_call_to, NA, "strata")
    if (any(is_strata & used)) {
      blueprint$strata <- strata_arguments(terms)
      blueprint$strata_terms <- which(attr(terms, "order") == 1 & colSums(factors[is_strata, , drop = FALSE]) > 0)
      used[is_strata] <- rowSums(factors[is_strata, attr(terms, "order") > 1, drop = FALSE]) > 0
    }
    blueprint$unused <- blueprint$variables[!used & !seq_along(used) %in% attr(terms, "offset")]
    blueprint$terms <- terms
  }
  frame <- unclass(frame)[setdiff(blueprint$variables, blueprint$unused)]
  categorical <- frame[vapply(frame, function(values) is.factor(values) || is.character(values), NA)]
  blueprint$factors <- lapply(categorical, function(values) {
    values <- as.factor(values)
    seen <- levels(values)[tabulate(values, nlevels(values)) > 0]
    list(seen = seen, levels = if (keep_levels) levels(values) else seen, class = class(values))
  })
  blueprint
}

# relevel() fails on rows that lack its level. The blueprint has the order already, so it is not needed.
without_relevel <- function(variable) {
  while (is_call_to(variable, "relevel")) variable <- match.call(relevel, variable)$x
  variable
}

# A spline fails for all rows where one, such as a new row's log(0), is not finite. That row alone should go without.
variable_value <- function(call, data) {
  if (is.call(call) && !is.null(call$Boundary.knots)) {
    undefined <- !is.finite(x <- eval(call[[2]], data, formula_scope))
    call[[2]] <- replace(x, undefined, call$Boundary.knots[1])
    return(replace(eval(call, data, formula_scope), undefined, NA))
  }
  eval(call, data, formula_scope)
}

variable_values <- function(blueprint, data) {
  if (is.null(blueprint$terms)) return(unclass(data)[blueprint$variables])
  calls <- as.list(attr(blueprint$terms, "predvars"))[-1]
  calls[blueprint$variables %in% blueprint$unused] <- list(numeric(nrow(data)))
  setNames(lapply(calls, function(call) variable_value(without_relevel(call), data)), blueprint$variables)
}

# The terms' values, with factors held to the training levels. `unseen` marks the rows with any other level.
held_frame <- function(blueprint, data) {
  values <- variable_values(blueprint, data)
  unseen <- logical(nrow(data))
  for (name in names(blueprint$factors)) {
    known <- blueprint$factors[[name]]
    given <- as.factor(values[[name]])
    codes <- replace(match(levels(given), known$levels), !levels(given) %in% known$seen, NA)[given]
    unseen <- unseen | is.na(codes)
    values[[name]] <- structure(replace(codes, is.na(codes), 1L), levels = known$levels, class = known$class)
  }
  list(frame = as_frame(values, nrow(data)), unseen = unseen)
}

# x with R's column names, each column's term, the offset and strata (or NULL), and which rows are `unseen`.
build_design <- function(blueprint, data) {
  # poly(x, z) would read a second column of length one as its degree.
  if (nrow(data) == 1L) return(design_rows(build_design(blueprint, take_rows(data, c(1L, 1L))), 1L))
  held <- held_frame(blueprint, data)
  design <- if (is.null(blueprint$terms)) plain_design(blueprint, held$frame) else formula_design(blueprint, held$frame)
  c(design, list(strata = strata_of(blueprint$strata, data), unseen = held$unseen))
}

design_rows <- function(design, rows) {
  design$x <- design$x[rows, , drop = FALSE]
  for (part in c("offset", "strata", "unseen")) design[part] <- list(design[[part]][rows])
  design
}

formula_design <- function(blueprint, frame) {
  attr(frame, "terms") <- blueprint$terms
  x <- model.matrix.default(blueprint$terms, frame)
  term <- attr(x, "assign")
  wanted <- !term %in% c(if (!blueprint$intercept) 0L, blueprint$strata_terms)
  attributes(x) <- list(dim = dim(x), dimnames = list(NULL, colnames(x)))
  list(
    x = if (all(wanted)) x else x[, wanted, drop = FALSE],
    term = c("(Intercept)", attr(blueprint$terms, "term.labels"))[term[wanted] + 1L],
    offset = if (length(attr(blueprint$terms, "offset"))) as.vector(model.offset(frame))
  )
}

# Bare columns need none of model.matrix's machinery, which is slow for many rows and unusable for many columns.
plain_design <- function(blueprint, frame) {
  blocks <- unclass(frame)
  labels <- names(blocks)
  odd <- make.names(labels) != labels
  labels[odd] <- vapply(labels[odd], function(label) deparse(as.name(label), backtick = TRUE), "")
  names <- as.list(labels)
  for (position in which(!vapply(blocks, is.numeric, NA))) {
    values <- blocks[[position]]
    if (is.logical(values)) values <- factor(values, c(FALSE, TRUE))
    coding <- if (nlevels(values) > 1) contrasts(values) else matrix(0, dimnames = list(NULL, levels(values)))
    names[[position]] <- paste0(labels[position], colnames(coding))
    blocks[[position]] <- unname(coding)[as.integer(values), ]
  }
  first <- if (blueprint$intercept) "(Intercept)"
  x <- do.call(cbind, unname(c(list(matrix(1, nrow(frame), blueprint$intercept)), blocks)))
  term <- c(first, rep(labels, lengths(names)))
  attributes(x) <- list(dim = c(nrow(frame), length(term)), dimnames = list(NULL, c(first, unlist(names))))
  list(x = x, term = term, offset = NULL)
}
