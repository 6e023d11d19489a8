"""Runs the exact check and the audit side by side, on samplers with planted faults.

It prints Markdown. Run it from the top of the repository, as `python -m benchmarks.planted_faults`.
"""

import time

import exact_mssp as em
from tests.samplers import SAMPLERS

DRAWS = 20_000


def timed(check, *arguments, **options):
    started = time.perf_counter()
    return f"{check(*arguments, **options).status}, {time.perf_counter() - started:.2f} s"


def main():
    print(f"| Sampler | Fault | Exact check | Audit of {DRAWS:,} sweeps |\n" + "| --- " * 4 + "|")
    for each in SAMPLERS:
        step, start, posterior = each.updates(), each.start, each.posterior()
        exact = timed(em.testing.check_step, step, start, posterior, labels=each.labels)
        audit = timed(
            em.testing.audit, step, posterior, start=start, labels=each.labels, length=DRAWS
        )
        print(f"| `{type(each).__name__}` | {each.fault or 'none'} | {exact} | {audit} |")


if __name__ == "__main__":
    main()
