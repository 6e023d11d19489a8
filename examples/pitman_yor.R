# Adds an R implementation's results to a file of vectors, in base R:
#   exact-mssp vectors PY --out vectors.csv
#   Rscript pitman_yor.R vectors.csv results.csv
#   exact-mssp compare results.csv

log_weight <- function(n, k, sigma, alpha) {
  sum(log(alpha + sigma * seq_len(k - 1))) - sum(log(alpha + seq_len(n - 1)))
}

log_eppf <- function(blocks, sigma, alpha) {
  log_weight(sum(blocks), length(blocks), sigma, alpha) +
    sum(lgamma(blocks - sigma) - lgamma(1 - sigma))
}

species_law <- function(size, sigma, alpha) {
  law <- 1
  for (n in seq_len(size - 1)) {
    k <- seq_len(n)
    law <- (c(law * (n - sigma * k), 0) + c(0, law * (alpha + sigma * k))) / (alpha + n)
  }
  law
}

# The mean and variance of the number of species, one observation at a time.
species_moments <- function(size, sigma, alpha) {
  mean <- 1
  variance <- 0
  for (n in seq_len(size - 1)) {
    new <- (alpha + sigma * mean) / (alpha + n)
    variance <- variance * (1 + 2 * sigma / (alpha + n)) + new * (1 - new)
    mean <- mean + new
  }
  c(mean, variance)
}

# The chance that the next draw is new, after each of 0 to `more` further draws. The rule is linear
# in the number of species, so it also holds for their means.
chances_of_new <- function(blocks, more, sigma, alpha) {
  sizes <- sum(blocks) + 0:more
  growth <- cumprod(c(1, 1 + sigma / (alpha + sizes)))[seq_along(sizes)]
  (alpha + sigma * length(blocks)) * growth / (alpha + sizes)
}

# The expected number of species seen `times` times, after `more` further draws.
frequency_mean <- function(blocks, more, times, sigma, alpha) {
  new <- chances_of_new(blocks, more, sigma, alpha)
  means <- tabulate(blocks, times)
  for (m in seq_len(more)) {
    moving <- means * (seq_len(times) - sigma) / (alpha + sum(blocks) + m - 1)
    means <- means - moving + c(new[m], moving[-times])
  }
  means[times]
}

log_value <- function(case) {
  sigma <- case$param_sigma
  alpha <- case$param_alpha
  columns <- scan(text = case$blocks, quiet = TRUE)
  blocks <- columns[columns > 0] # A zero is an emptied cluster, and no species.
  size <- case$n
  more <- if (is.na(case$m)) 0 else case$m
  total <- alpha + sum(blocks) + more
  switch(case$quantity,
    peppf = log_eppf(blocks, sigma, alpha),
    tie_within = log_eppf(2, sigma, alpha),
    gibbs_weight = log_weight(size, case$count, sigma, alpha),
    species_count = log(species_law(size, sigma, alpha)[case$count]),
    species_mean = log(species_moments(size, sigma, alpha)[1]),
    species_variance = log(species_moments(size, sigma, alpha)[2]),
    predictive = if (case$species == "new") {
      log((alpha + sigma * length(blocks)) / total)
    } else {
      log(max(columns[as.integer(case$species)] - sigma, 0) / total)
    },
    new_species_mean = log(sum(chances_of_new(blocks, more, sigma, alpha)[seq_len(more)])),
    frequency_mean = log(frequency_mean(blocks, more, case$frequency, sigma, alpha)),
    discovery = if (case$frequency == 0) {
      log(chances_of_new(blocks, more, sigma, alpha)[more + 1])
    } else {
      seen <- frequency_mean(blocks, more, case$frequency, sigma, alpha)
      log(seen * (case$frequency - sigma) / total)
    },
    NULL
  )
}

files <- commandArgs(trailingOnly = TRUE)
cases <- read.csv(files[1], colClasses = c(blocks = "character"))
values <- lapply(seq_len(nrow(cases)), function(i) log_value(cases[i, ]))
# The rows of a quantity that this script does not know are dropped.
cases <- cases[lengths(values) > 0, ]
cases$log_value <- unlist(values)
write.csv(cases, files[2])
