# Usage: Rscript peers.R TASK FILE REPEATS. Prints the least processor time that TASK takes on the CSV file.
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.csv(arguments[2], stringsAsFactors = TRUE, na.strings = "")
suppressMessages({
  library(mice)
  library(norm)
  library(lavaan)
})
rngseed(1)
columns <- names(table)
saturated <- paste(columns[-length(columns)], "~~", sapply(seq_along(columns)[-1], function(j) {
  paste(columns[j:length(columns)], collapse = " + ")
}))
task <- switch(arguments[1],
  mice = function() mice(table, m = 5, maxit = 5, printFlag = FALSE),
  da.norm = function() {
    summary <- prelim.norm(as.matrix(table))
    da.norm(summary, em.norm(summary, showits = FALSE, maxits = 1), steps = 500)
  },
  em.norm = function() em.norm(prelim.norm(as.matrix(table)), showits = FALSE, criterion = 1e-8),
  em.norm.default = function() em.norm(prelim.norm(as.matrix(table)), showits = FALSE),
  lavaan = function() sem(saturated, table, missing = "ml", test = "none", baseline = FALSE)
)
cat(min(replicate(as.integer(arguments[3]), sum(system.time(task())[c("user.self", "sys.self")]))))
