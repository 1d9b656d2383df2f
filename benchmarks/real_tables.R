# Writes every numeric table of some R packages as CSV. Usage: Rscript real_tables.R FOLDER
folder <- commandArgs(trailingOnly = TRUE)[1]
for (package in c("mlbench", "psychTools", "vegan", "pls", "rrcov", "robustbase")) {
  for (name in sub(" .*", "", data(package = package)$results[, "Item"])) {
    loaded <- new.env()
    suppressWarnings(data(list = name, package = package, envir = loaded))
    table <- get0(name, loaded, inherits = FALSE)
    if (!is.data.frame(table)) next
    # Spectra are held as one column that is a matrix.
    columns <- lapply(table, function(column) if (is.matrix(column)) unclass(column) else column)
    table <- do.call(data.frame, c(columns, check.names = FALSE))
    if (sum(sapply(table, is.numeric)) >= 3) {
      write.csv(table, file.path(folder, paste0(package, ".", name, ".csv")), row.names = FALSE)
    }
  }
}
