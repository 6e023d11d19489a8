"""The quantities that vector files hold, each with what their cases need to know of it."""

from typing import NamedTuple


class Traits(NamedTuple):
    """Says what the cases of a vector file need to know about one quantity."""

    # Its cases stay exact at every size.
    stays_exact: bool = False
    # A value of 0 says that an event is impossible.
    is_chance: bool = False
    # It is the chance of one set partition, and not of its whole class.
    is_of_one_partition: bool = False
    # It is computed from no law, so that every model reaches large sizes.
    needs_no_law: bool = False
    # It is a moment of the number of species.
    is_moment: bool = False
    # It is a difference of moments, so a 0 may keep their rounding error.
    may_cancel: bool = False
    # It has no value after counts that cannot occur.
    is_conditional: bool = False
    # It is about a further sample.
    is_further: bool = False
    # Its frequency is that of the species of the next draw.
    draws_by_frequency: bool = False


QUANTITIES = {
    "peppf": Traits(stays_exact=True, is_chance=True, is_of_one_partition=True, needs_no_law=True),
    "predictive": Traits(stays_exact=True, is_chance=True, is_conditional=True),
    "tie_within": Traits(stays_exact=True, is_chance=True),
    "tie_across": Traits(stays_exact=True, is_chance=True),
    "species_count": Traits(stays_exact=True, is_chance=True),
    "species_mean": Traits(is_moment=True),
    "species_variance": Traits(is_moment=True, may_cancel=True),
    "gibbs_weight": Traits(needs_no_law=True),
    "new_species_mean": Traits(is_conditional=True, is_further=True),
    "discovery": Traits(
        is_chance=True, is_conditional=True, is_further=True, draws_by_frequency=True
    ),
    "frequency_mean": Traits(is_conditional=True, is_further=True),
}
MOMENTS = [name for name, traits in QUANTITIES.items() if traits.is_moment]
FURTHER = [name for name, traits in QUANTITIES.items() if traits.is_further]
