"""Samplers in R, which are followed as they are written."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import exact_mssp as em
from exact_mssp.testing.user_files import UserFiles

pytestmark = pytest.mark.skipif(
    not shutil.which("Rscript") and not os.environ.get("CI"), reason="R is not installed"
)
check_sampler, check_step = em.testing.check_sampler, em.testing.check_step
EXAMPLE = Path(__file__).parents[2] / "examples/crp_mixture.R"

WAYS_TO_CHOOSE = [
    "sample(length(w), 1, prob = w)",
    "base::sample.int(length(w), 2, prob = w)[1]",
    "rep(seq_along(w), w)[sample(sum(w))[1]]",
    "sample(rep(seq_along(w), w), 2, replace = TRUE)[2]",
    "which(rmultinom(1, 1, w) == 1)",
    "which.max(stats::rmultinom(2, 1, w)[, 2])",
    "{ k <- 1; while (rbinom(1, 1, w[k] / sum(w[k:length(w)])) == 0) k <- k + 1; k }",
    "which(runif(1) < cumsum(w) / sum(w))[1]",
    "1 + sum(runif(1, 0, sum(w)) > cumsum(w))",
    "min(which(log(runif(2)[2]) <= log(cumsum(w / sum(w)))))",
    "1 + findInterval(runif(1) * sum(w), cumsum(w))",
    "rep(seq_along(w), w)[ceiling(runif(1) * sum(w))]",
    "rep(seq_along(w), w)[as.integer(1 + runif(1) * sum(w))]",
    "{ u <- runif(1) * sum(w); k <- 0; while (u > 0) u <- u - w[k <- k + 1]; k }",
    "sapply(runif(1), function(u) sum(1 - u > cumsum(w) / sum(w))) + 1",
    "{ u <- setNames(runif(2), c('a', 'b')); 1 + sum(u['b'] > cumsum(w) / sum(w)) }",
    "{ names(w) <- seq_along(w); strtoi(names(which(cumsum(w) - sum(w) * runif(1) > 0))[1]) }",
    "{ print(rnorm(2) * rgamma(1, 1)); message('x'); sample(length(w), 1, prob = w) }",
]
CANNOT_BE_FOLLOWED = [
    ("which.max(log(w) - log(-log(runif(length(w)))))", "used as a number"),
    ("{ for (u in runif(1)) k <- if (u < 0.5) 1 else 2; k }", "uniform draw as a number"),
    ("1 + sum(unclass(runif(1)) > cumsum(w) / sum(w), na.rm = TRUE)", "used as a number"),
    ("1 + sum(qlogis(runif(1)) > cumsum(w) / sum(w))", "used as a number"),
    ("{ u <- 0; u[1] <- runif(1); 1 + (u > 0.5) }", "used as a number.*audit"),
    ("if (runif(1) < runif(1)) 1 else 2", "two uniform draws"),
    ("sample(length(w), 1, prob = rgamma(length(w), w))", "a draw of rgamma"),
    ("if (rnorm(1) > 7) 1 else 2", "a draw of rnorm"),
    ("{ .Internal(sample(2, 1, FALSE, NULL)); 1 }", "compiled code"),
    ("tryCatch(r2dtable(1, 1:2, 1:2)[[1]][1] + sample(1), error = function(e) 1)", "compiled code"),
    ("{ set.seed(1); sample(length(w), 1, prob = w) }", "same seed twice"),
    ("sample(length(w), 1, prob = -w)", "negative probability"),
    ("stop('a fault of its own')", "own.R: a fault of its own"),
]
RESTAURANT = """
restaurant <- function(choose) function() {
  set.seed(5)
  z <- 1
  for (i in 2:3) z[i] <- choose(c(tabulate(z), 2))
  z
}
"""


@pytest.fixture(scope="module")
def restaurant(tmp_path_factory):
    ways = [*WAYS_TO_CHOOSE, *dict(CANNOT_BE_FOLLOWED)]
    lines = (f"way{i} <- restaurant(function(w) {way})" for i, way in enumerate(ways))
    (path := tmp_path_factory.mktemp("r") / "own.R").write_text(RESTAURANT + "\n".join(lines))
    with UserFiles() as files:
        yield lambda way: files.found(f"{path}:way{ways.index(way)}")


@pytest.mark.parametrize("way", WAYS_TO_CHOOSE)
def test_the_ways_that_programs_choose(restaurant, way):
    assert check_sampler(restaurant(way), em.DP(2), [3]).status == "agrees"


@pytest.mark.parametrize(("way", "message"), CANNOT_BE_FOLLOWED)
def test_what_cannot_be_followed_is_an_error(restaurant, way, message):
    with pytest.raises(em.InputError, match=message):
        check_sampler(restaurant(way), em.DP(2), [3])


def test_the_example_is_refuted_under_another_model():
    assert check_sampler(f"{EXAMPLE}:draw", em.DP("1.500002"), [4]).status == "refuted"
    assert not em.testing.audit(f"{EXAMPLE}:draw", em.DP(3), [4], length=1000)


CHAIN = """
move <- function(s, i) {
  others <- s$z[-i]
  s$z[i] <- c(others, 0)[sample(3, 1, prob = c(1, 1, 2))]
  s$z <- match(s$z, unique(s$z))
  s$count <- s$count + 1
  s
}
updates <- lapply(1:3, function(i) function(s) move(s, i))
in_place <- function(s) move(s, sample(3, 1))$count
start <- list(z = c(1, 1, 1), count = 0, note = 'a "quoted"\\nline')
as_environment <- function() list2env(start)
labels <- function(s) factor(s$z)
turn <- 0
outside <- function(s) move(s, turn <<- turn %% 3 + 1)
endless <- function() repeat {}
"""


@pytest.mark.long
def test_states_in_lists_and_in_environments(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a b.R").write_text(CHAIN)
    with UserFiles() as files:

        def check(step, start, key="labels"):
            step, start, labels, key = (
                name and files.found(f"a b.R:{name}") for name in (step, start, "labels", key)
            )
            return check_step(step, start, em.DP(2), [3], labels=labels, key=key)

        assert check("updates", "start")
        assert check("in_place", "as_environment")
        with pytest.raises(em.InputError, match=r"without end, such as list\(z = c\("):
            check("updates", "start", None)
        with pytest.raises(em.InputError, match="pointer"):
            check("outside", "start")
        with pytest.raises(em.InputError, match="Did you mean updates"):
            check("updats", "start")
    with em.work_limit(5e5), pytest.raises(em.LimitError, match="needs more steps"):
        check_sampler("a b.R:endless", em.DP(2), [3])


def test_a_function_of_an_installed_package(tmp_path, monkeypatch):
    (tmp_path / "coins/R").mkdir(parents=True)
    (tmp_path / "coins/DESCRIPTION").write_text("Package: coins\nVersion: 1.0\n")
    (tmp_path / "coins/NAMESPACE").write_text("export(toss)\nimportFrom(stats, runif)\n")
    (tmp_path / "coins/R/toss.R").write_text(
        "toss <- function() c(sample(2, 1), 1 + (runif(1) < 0.3))"
    )
    (library := tmp_path / "library").mkdir()
    install = ["R", "CMD", "INSTALL", "--no-test-load", "-l", library, tmp_path / "coins"]
    subprocess.run(install, check=True, capture_output=True)
    monkeypatch.setenv("R_LIBS", str(library))
    (tmp_path / "use.R").write_text("library(coins)")
    assert check_sampler(f"{tmp_path}/use.R:toss", em.DP(1), [2])


def test_without_r_it_says_so(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(em.InputError, match="no Rscript"):
        check_sampler(f"{EXAMPLE}:draw", em.DP(1), [4])


def test_a_matrix_and_a_data_frame_are_read_by_rows(tmp_path):
    (path := tmp_path / "m.R").write_text("m <- rbind(1:2, 3:4); frame <- as.data.frame(m)")
    with UserFiles() as files:
        for name in ("m", "frame"):
            assert files.found(f"{path}:{name}").tolist() == [[1, 2], [3, 4]]
