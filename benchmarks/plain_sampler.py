"""A plain Python sampler of the HPY posterior under the paper's priors, to measure against.

It is the usual Chinese restaurant franchise, with random-walk Metropolis steps for the parameters.
"""

import math
import random


def log_posterior(logit, log_alpha, blocks):
    """With sigma ~ Beta(1, 2) and alpha ~ Gamma(1, 1), in these two coordinates."""
    sigma, alpha = 1 / (1 + math.exp(-logit)), math.exp(log_alpha)
    prior = math.log(sigma) + 2 * math.log(1 - sigma) + log_alpha - alpha
    opened = sum(math.log(alpha + i * sigma) for i in range(1, len(blocks)))
    grown = sum(math.lgamma(size - sigma) - math.lgamma(1 - sigma) for size in blocks)
    return prior + opened + grown - math.lgamma(alpha + sum(blocks)) + math.lgamma(alpha + 1)


def updated(point, blocks):
    for place in (0, 1):
        tried = list(point)
        tried[place] += random.gauss(0, 1.5)
        gain = log_posterior(*tried, blocks) - log_posterior(*point, blocks)
        point = tried if gain > -random.expovariate(1) else point
    return point


def chances_of_new(counts, sweeps, seed):
    """For each sweep, the first group's chance of a new species."""
    random.seed(seed)
    tables = [[[n] if n else [] for n in row] for row in counts]
    points, chances = [[0.0, 0.0] for _ in range(len(counts) + 1)], []
    for _ in range(sweeps):
        served = [sum(map(len, cells)) for cells in zip(*tables)]
        blocks = [[size for cell in row for size in cell] for row in tables]
        points = [*map(updated, points, [*blocks, served])]
        *own, (sigma_0, alpha_0) = [(1 / (1 + math.exp(-x)), math.exp(y)) for x, y in points]
        in_all = sum(served)
        for row, (sigma, alpha) in zip(tables, own):
            in_group = sum(map(len, row))
            for species, cell in enumerate(row):
                for _ in range(sum(cell) if sum(cell) > 1 else 0):
                    left = random.choices(range(len(cell)), cell)[0]
                    cell[left] -= 1
                    if not cell[left]:
                        del cell[left]
                        served[species] -= 1
                        in_group, in_all = in_group - 1, in_all - 1
                    opens = (alpha + sigma * in_group) * (served[species] - sigma_0)
                    weights = [*(size - sigma for size in cell), opens / (alpha_0 + in_all)]
                    table = random.choices(range(len(weights)), weights)[0]
                    if table == len(cell):
                        cell.append(0)
                        served[species] += 1
                        in_group, in_all = in_group + 1, in_all + 1
                    cell[table] += 1
        (sigma, alpha), opened = own[0], sum(map(len, tables[0]))
        new_table = (alpha + sigma * opened) / (alpha + sum(counts[0]))
        chances.append(new_table * (alpha_0 + sigma_0 * len(served)) / (alpha_0 + in_all))
    return chances
