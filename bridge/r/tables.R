# Tables in R's own formats.

# Reads the package's stored data directly: data() may run scripts, and `::` loads the package.
stored_data_set <- function(package, name) {
  if (!nzchar(system.file(package = package))) return(list(no_package = TRUE))
  folder <- system.file("data", package = package)
  stored <- new.env()
  files <- list.files(folder, "\\.(rda|RData)$")
  file_names <- sub("\\.[^.]*$", "", files)
  if (file.exists(file.path(folder, "Rdata.rdx"))) {
    lazyLoad(file.path(folder, "Rdata"), stored)
  } else if (name %in% file_names) {
    load(file.path(folder, files[match(name, file_names)]), stored)
  }
  if (!name %in% names(stored)) return(list(known = union(names(stored), file_names)))
  list(table = stored[[name]])
}

export_column <- function(column) {
  label <- attr(column, "label", exact = TRUE)
  value_labels <- attr(column, "labels", exact = TRUE)
  kind <- if (!is.atomic(column) || NCOL(column) != 1L || is.complex(column) || inherits(column, "integer64")) {
    "unusable"
  } else if (inherits(column, c("Date", "POSIXt"))) {
    "date"
  } else if (is.ordered(column)) {
    "ordered"
  } else if (is.factor(column)) {
    "categorical"
  } else {
    mode(unclass(column))
  }
  if (kind == "date") column <- as.character(column)
  if (kind %in% c("date", "character")) column <- factor(as.vector(unclass(column)))
  values <- if (kind != "unusable") as.double(unclass(column))
  if (kind == "numeric") { # codes that SPSS declared missing, as haven keeps them
    range <- attr(column, "na_range") %||% c(Inf, -Inf)
    values[which(values %in% attr(column, "na_values") | (values >= range[1L] & values <= range[2L]))] <- NA
  }
  labelled <- kind == "numeric" && is.numeric(value_labels) && !is.null(names(value_labels))
  list(
    kind = kind,
    values = values,
    levels = enc2utf8(as.character(attr(column, "levels"))),
    label = if (is.character(label)) enc2utf8(label) else character(),
    codes = if (labelled) as.double(value_labels) else double(),
    code_labels = if (labelled) enc2utf8(names(value_labels)) else character()
  )
}

export_table <- function(table, most_cells) {
  if (is.matrix(table)) table <- as.data.frame(table)
  if (!inherits(table, "data.frame")) stop("it holds a ", class(table)[1L], ", not a data frame")
  rows <- .row_names_info(table, 2L)
  columns <- unclass(table)
  if (as.double(rows) * length(columns) > most_cells) {
    stop("it has more than ", format(most_cells, big.mark = ",", scientific = FALSE), " cells, which is the limit")
  }
  list(rows = rows, names = enc2utf8(as.character(names(columns))), columns = unname(lapply(columns, export_column)))
}

read_rds <- function(path, most_cells) attempt(export_table(readRDS(path), most_cells))

read_data_set <- function(package, name, most_cells) {
  found <- stored_data_set(package, name)
  if ("table" %in% names(found)) attempt(export_table(found$table, most_cells)) else found
}
