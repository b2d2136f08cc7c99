# Usage: Rscript coverage.R FILE ROWS IMPUTATIONS IS_FACTOR. Replaces the tables in FILE by imputations of their
# third column. With one incomplete column, mice() makes one call of the column's default method for each
# imputation, so that method is called directly, which saves the set-up.
arguments <- commandArgs(trailingOnly = TRUE)
n <- as.integer(arguments[2])
tables <- array(readBin(arguments[1], "double", file.size(arguments[1]) / 8), c(3, n, file.size(arguments[1]) / 24 / n))
suppressMessages(library(mice))
set.seed(1)
output <- file(arguments[1], "wb")
for (run in seq_len(dim(tables)[3])) {
  x <- t(tables[1:2, , run])
  colnames(x) <- c("x", "z")
  y <- tables[3, , run]
  seen <- !is.nan(y)
  y[!seen] <- NA
  column <- if (arguments[4] == "1") factor(y) else y
  impute <- get(paste0("mice.impute.", make.method(data.frame(x, column))[["column"]]))
  for (imputation in seq_len(as.integer(arguments[3]))) {
    drawn <- impute(column, seen, x)
    y[!seen] <- if (is.numeric(drawn)) drawn else as.numeric(as.character(drawn))
    writeBin(y, output)
  }
}
close(output)
