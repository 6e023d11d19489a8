# The R side of a check. It needs only base R.
#
# It answers the requests of script.py, which come on standard input. While a call is followed, it
# asks Python for the outcome of each random choice. A message is one line on standard error, and a
# value is R's own serialisation in ASCII, with spaces for its line ends.
local({
  input <- file("stdin", open = "r")
  mode <- "real" # Or "follow"; or "repeat", which follows a run for the second time.
  known_seed <- NULL
  functions <- list()

  tell <- function(...) {
    cat(paste0("\n@exact-mssp ", paste(c(...), collapse = " "), "\n"), file = stderr())
  }
  ask <- function(...) {
    tell(...)
    answer <- readLines(input, 1)
    if (identical(answer, "stop")) invokeRestart("stopped")
    strsplit(answer, " ", fixed = TRUE)[[1]]
  }
  digits <- function(x) sprintf("%.17g", as.double(x))
  as_text <- function(x) chartr("\n", " ", rawToChar(serialize(x, NULL, ascii = NA, version = 2)))
  from_text <- function(text) unserialize(charToRaw(text))

  # Draws ------------------------------------------------------------------------------------------

  seed <- function() globalenv()$.Random.seed
  check_the_seed <- function() if (!identical(seed(), known_seed)) ask("compiled")

  replace_function <- function(package, name, make) {
    real <- get(name, asNamespace(package))
    new <- make(real)
    for (place in list(asNamespace(package), as.environment(paste0("package:", package)))) {
      unlockBinding(name, place)
      assign(name, new, place)
      lockBinding(name, place)
    }
  }

  # The real call is made first. It raises R's own errors, and its result is `like` the one wanted.
  follow <- function(package, name, imitation) {
    replace_function(package, name, function(real) {
      function(...) {
        if (mode == "real") return(real(...))
        list(...) # An argument may draw too.
        check_the_seed()
        like <- real(...)
        known_seed <<- seed()
        if (length(like) == 0) like else imitation(like, ...)
      }
    })
  }

  # `sample` calls this one.
  follow("base", "sample.int", function(like, n, size = n, replace = FALSE, prob = NULL, ...) {
    like[] <- as.integer(ask("sample", digits(c(n, length(like), replace, prob)))) + 1L
    like
  })
  follow("stats", "rbinom", function(like, n, size, prob) {
    valid <- !is.na(like)
    pairs <- rbind(rep_len(size, length(like)), rep_len(prob, length(like)))[, valid]
    like[valid] <- as.integer(ask("binomial", digits(pairs)))
    like
  })
  follow("stats", "rmultinom", function(like, n, size, prob) {
    like[] <- as.integer(ask("multinomial", digits(c(ncol(like), sum(like[, 1]), prob))))
    like
  })
  follow("stats", "runif", function(like, n, min = 0, max = 1) {
    count <- length(like)
    drawn <- uniform(ask("uniform", count))
    if (missing(min) && missing(max)) return(drawn)
    drawn * rep_len(max - min, count) + rep_len(min, count)
  })
  replace_function("base", "set.seed", function(real) {
    function(seed, ...) {
      if (mode == "real") return(real(seed, ...))
      if (!is.null(seed)) ask("seed", digits(seed))
      invisible(NULL)
    }
  })

  # Any other draw has its real value, which is carried along. One number refuses to be compared.
  for (name in c(
    "rbeta", "rcauchy", "rchisq", "rexp", "rf", "rgamma", "rgeom", "rhyper", "rlnorm", "rlogis",
    "rnbinom", "rnorm", "rpois", "rt", "rweibull", "rWishart"
  )) local({
    draw <- name
    follow("stats", draw, function(like, ...) {
      ask("carry", "a draw of", draw)
      if (length(like) == 1) structure(like, class = "exact_mssp_carried") else like
    })
  })
  comparisons <- c("<", "<=", ">", ">=", "==", "!=")
  registerS3method("Ops", "exact_mssp_carried", function(e1, e2) {
    if (mode != "real" && .Generic %in% comparisons) ask("depends")
    NextMethod()
  })

  # A uniform draw is an interval in Python, which a token names. Its value here is NA, so that a
  # use that cannot be followed fails. When a run is repeated it is a number, so that a use that
  # passed over the NA shows too, as does a function that changed the value but kept the class.
  uniform <- function(tokens) {
    values <- rep(NA_real_, length(tokens))
    if (mode == "repeat") {
      turns <<- turns + length(tokens)
      values <- (1e4 * sin(turns - seq_along(tokens))) %% 1 # They are scattered, and use no seed.
    }
    attributes(values) <- c(shape_of(tokens), list(tokens = as.vector(tokens), given = values))
    class(values) <- c("exact_mssp_uniform", "numeric")
    values
  }
  turns <- 1
  is_uniform <- function(x) inherits(x, "exact_mssp_uniform")
  shape_of <- function(x) attributes(x)[names(attributes(x)) %in% c("names", "dim", "dimnames")]
  tokens_of <- function(x) {
    if (is_uniform(x) && !identical(as.vector(unclass(x)), attr(x, "given"))) refuse()
    `attributes<-`(if (is_uniform(x)) attr(x, "tokens") else digits(x), shape_of(x))
  }
  applied <- function(operation, ...) {
    arguments <- lapply(list(...), tokens_of)
    if (min(lengths(arguments)) == 0) return(logical(0))
    results <- ask("apply", operation, length(arguments), do.call(rbind, lapply(arguments, c)))
    are_draws <- any(startsWith(results, "u"))
    if (!are_draws) results <- suppressWarnings(as.double(results))
    if (operation %in% comparisons) results <- results == 1
    for (x in rev(arguments)) {
      if (length(x) == length(results) && !is.null(attributes(x))) attributes(results) <- shape_of(x)
    }
    if (are_draws) uniform(results) else results
  }
  refuse <- function(...) ask("depends", "a uniform draw that is used as a number")
  methods <- list(
    Ops = function(e1, e2) if (missing(e2)) applied(.Generic, 0, e1) else applied(.Generic, e1, e2),
    Math = function(x, ...) applied(.Generic, x, ...),
    Summary = refuse,
    xtfrm = refuse,
    cut = refuse,
    as.double = function(x, ...) x,
    as.integer = function(x, ...) as.integer(applied("trunc", x)),
    as.list = function(x, ...) lapply(tokens_of(x), uniform),
    is.na = function(x) logical(length(x)),
    is.finite = function(x) !logical(length(x)),
    c = function(...) uniform(unlist(lapply(list(...), tokens_of))),
    rep = function(x, ...) uniform(rep(tokens_of(x), ...)),
    "[" = function(x, ...) uniform(tokens_of(x)[...]),
    "[[" = function(x, ...) uniform(tokens_of(x)[[...]]),
    "[<-" = function(x, ..., value) uniform(`[<-`(tokens_of(x), ..., value = tokens_of(value))),
    "[[<-" = function(x, ..., value) uniform(`[[<-`(tokens_of(x), ..., value = tokens_of(value)))
  )
  for (name in names(methods)) registerS3method(name, "exact_mssp_uniform", methods[[name]])
  for (name in c("which.max", "which.min")) {
    replace_function("base", name, function(real) {
      function(x) if (is_uniform(x)) refuse() else real(x)
    })
  }
  replace_function("base", "findInterval", function(real) {
    function(x, vec, ...) {
      if (!is_uniform(x)) return(real(x, vec, ...))
      # A point inside each of the intervals that the ends make stands for all of that interval.
      ends <- c(-1e300, pmin(pmax(vec, -1e300), 1e300), 1e300)
      inside <- vapply(as.list(x), function(u) sum(ends[sum(u > vec) + 1:2]) / 2, 0)
      real(inside, vec, ...)
    }
  })

  # Values -----------------------------------------------------------------------------------------

  # As JSON: [is it a list, its entries, the names of its attributes, their values].
  described <- function(value) {
    seen <- list()
    listed <- function(items) paste0("[", paste(items, collapse = ","), "]")
    quoted <- function(x) {
      sprintf('"%s"', gsub("\n", " ", gsub('(["\\\\])', "\\\\\\1", x), fixed = TRUE))
    }
    of <- function(x) {
      if (is.null(x) || is_uniform(x)) return("null")
      own <- as.list(attributes(x))
      own$srcref <- NULL
      if (is.environment(x)) {
        number <- Position(function(other) identical(other, x), seen, nomatch = 0)
        if (number > 0 || nzchar(environmentName(x))) return(quoted(paste("environment", number)))
        seen <<- c(seen, x)
        x <- as.list.environment(x, all.names = TRUE, sorted = TRUE)
        own$names <- names(x)
      } else if (is.function(x)) {
        x <- list(environment(x))
      } else if (isS4(x) && !is.atomic(x)) {
        x <- list()
      } else if (is.atomic(x) || is.list(x)) {
        attributes(x) <- NULL
      } else {
        x <- deparse(x)
      }
      entries <- if (is.list(x)) {
        vapply(x, of, "")
      } else if (is.numeric(x) || is.logical(x)) {
        replace(sub("Inf", "Infinity", digits(x)), is.na(x), "null")
      } else {
        replace(quoted(as.character(x)), is.na(x), "null")
      }
      attached <- c(listed(quoted(names(own))), listed(vapply(own, of, "")))
      listed(c(tolower(is.list(x)), listed(entries), attached))
    }
    of(value)
  }

  # Requests ---------------------------------------------------------------------------------------

  numbered <- function(more) {
    functions <<- c(functions, more)
    length(functions) - length(more) + seq_along(more)
  }
  requests <- list(
    start = function(seed, seconds) {
      set.seed(as.double(seed) %% .Machine$integer.max)
      setTimeLimit(cpu = as.double(seconds))
      path <- readLines(input, 1)
      tell("started", length(source(path, encoding = "UTF-8")) > 0)
    },
    get = function(name) {
      value <- get0(name, globalenv())
      if (is.function(value)) {
        tell("function", numbered(list(value)))
      } else if (is.list(value) && length(value) && all(vapply(value, is.function, NA))) {
        tell("functions", numbered(unname(value)))
      } else if (is.null(value)) {
        tell("unknown", ls(globalenv()))
      } else {
        tell("value", as_text(value))
      }
    },
    call = function(number, role, how, count) {
      given <- lapply(readLines(input, as.integer(count)), from_text)
      run <- functions[[as.integer(number)]]
      known_seed <<- seed()
      mode <<- how
      result <- if (length(given)) run(given[[1]]) else run()
      if (mode != "real") check_the_seed()
      # A step may change an environment in place, and then return anything.
      if (role == "step" && is.environment(given[[1]]) && !is.environment(result)) {
        result <- given[[1]]
      }
      tell("value", as_text(result))
    },
    describe = function() tell("description", described(from_text(readLines(input, 1))))
  )
  failed <- function(error) {
    place <- if (is.null(error$call)) "" else paste0(" (in ", deparse(error$call)[1], ")")
    tell("error", sum(proc.time()[1:2]), gsub("\n", " ", paste0(conditionMessage(error), place)))
  }
  while (length(request <- readLines(input, 1))) {
    words <- strsplit(request, " ", fixed = TRUE)[[1]]
    withRestarts(
      tryCatch(do.call(requests[[words[1]]], as.list(words[-1])), error = failed),
      stopped = function() tell("stopped")
    )
    mode <- "real"
  }
})
