# A Dirichlet process mixture of Bernoulli laws, whose chances of success are uniform.
# Nothing in it knows of exact_mssp. docs/test-an-implementation.md has the commands that check it.

alpha <- 1.5
y <- c(1, 1, 0, 1)

# One partition from the prior, by the Chinese restaurant process.
draw <- function() {
  z <- 1
  for (i in 2:length(y)) {
    z[i] <- sample(max(z) + 1, 1, prob = c(tabulate(z), alpha))
  }
  z
}

start <- rep(1, length(y))

# One sweep of the collapsed Gibbs sampler: algorithm 3 of Neal (2000).
sweep <- function(z) {
  for (i in seq_along(y)) {
    z[-i] <- match(z[-i], unique(z[-i]))
    sizes <- tabulate(z[-i])
    alike <- tabulate(z[-i][y[-i] == y[i]], length(sizes))
    weights <- c(sizes * (alike + 1) / (sizes + 2), alpha / 2)
    z[i] <- which(runif(1) < cumsum(weights) / sum(weights))[1]
  }
  match(z, unique(z))
}
