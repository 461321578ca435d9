# The versions of R, of these packages and of all that they need, read without loading any.
installed_versions <- function(packages) {
  installed <- utils::installed.packages()
  needed <- unlist(tools::package_dependencies(packages, installed, recursive = TRUE))
  found <- sort(intersect(c("base", packages, needed), rownames(installed)))
  as.list(setNames(installed[found, "Version"], found))
}
