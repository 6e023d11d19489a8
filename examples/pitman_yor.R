# Adds an R implementation's results to a file of vectors, in base R:
#   exact-mssp vectors PY --out vectors.csv
#   Rscript pitman_yor.R vectors.csv results.csv
#   exact-mssp compare results.csv

log_eppf <- function(blocks, sigma, alpha) {
  sum(log(alpha + sigma * seq_len(length(blocks) - 1))) +
    sum(lgamma(blocks - sigma) - lgamma(1 - sigma)) -
    sum(log(alpha + seq_len(sum(blocks) - 1)))
}

species_law <- function(size, sigma, alpha) {
  law <- 1
  for (n in seq_len(size - 1)) {
    k <- seq_len(n)
    law <- (c(law * (n - sigma * k), 0) + c(0, law * (alpha + sigma * k))) / (alpha + n)
  }
  law
}

# "[[3,1]]" is a matrix with one row.
numbers_in <- function(text) as.numeric(regmatches(text, gregexpr("[0-9]+", text))[[1]])

log_value <- function(case) {
  sigma <- case$param_sigma
  alpha <- case$param_alpha
  switch(case$quantity,
    peppf = log_eppf(numbers_in(case$counts), sigma, alpha),
    tie_within = log_eppf(2, sigma, alpha),
    species_count = log(species_law(numbers_in(case$sizes), sigma, alpha)[case$count]),
    predictive = {
      blocks <- numbers_in(case$counts)
      is_new <- case$species == "new"
      weight <- if (is_new) alpha + sigma * length(blocks) else blocks[as.integer(case$species)] - sigma
      log(weight / (alpha + sum(blocks)))
    }
  )
}

files <- commandArgs(trailingOnly = TRUE)
cases <- read.csv(files[1])
cases$log_value <- sapply(seq_len(nrow(cases)), function(i) log_value(cases[i, ]))
write.csv(cases, files[2])
