"""What a letter may stand for, and the record of what it does stand for and who said so."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from typing import NamedTuple

import sympy

from exact_mssp.printing.expressions import to_text
from exact_mssp.stored.naming import stored
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.terms.names import GREEK
from exact_mssp.terms.written import Call, Letter, Run


@stored
class Role(Enum):
    """Lists what a letter may stand for. Each value is its wording in "read as" and glossaries."""

    OBSERVATION = "an observation"
    LABEL = "the number of a weight that is drawn"
    SPECIES = "a species"
    DATA = "the data"
    PARTITION = "the partition"
    BLOCK = "a block of the partition"

    SIZE = "the number of observations"
    GROUP_SIZE = "the size of a group"
    GROUP_COUNT = "the number of groups"
    SPECIES_COUNT = "the number of species"
    GROUP_SPECIES_COUNT = "the number of species in one group"
    SHARED_COUNT = "the number of shared species"
    SINGLETON_COUNT = "the number of singletons"
    MULTIPLICITY = "the number of species of a given size"
    BLOCK_SIZE = "the size of a block"
    FREQUENCY = "the count of a species in a group"
    TABLE_COUNT = "the number of tables of a species in a group"
    TABLE_SIZE = "the size of a table in a group"
    DISH = "the species of a table"
    SOURCE = "the source of a species"
    NOVELTY = "the indicator of a new species"
    GROUP_INDEX = "a group"
    SPECIES_INDEX = "the number of a species"
    TABLE_INDEX = "a table in a group"
    WHOLE_NUMBER = "a whole number"

    MEASURE = "the random measure"
    BASE = "the base measure"
    PARENT = "the random base measure"
    PARAMETER_MEASURE = "the base measure times the concentration"
    REST = "the measure of the species not yet seen"
    POINT_MASS = "a point mass"
    SET = "a set"
    SPACE = "the whole space"
    WEIGHT = "the weight of a species"
    BASE_WEIGHT = "the base's weight of a species"
    STICK = "the share that a stick takes"
    COVERAGE = "the coverage"

    PARAMETER = "a parameter"
    CONCENTRATION = "the concentration"
    DISCOUNT = "the discount"
    BASE_CONCENTRATION = "the concentration of the base"
    BASE_DISCOUNT = "the discount of the base"

    GIBBS_WEIGHT = "the Gibbs weight"
    STIRLING_NUMBER = "the unsigned Stirling number"
    EPPF = "the EPPF"
    LIKELIHOOD = "the likelihood"
    COUNT_MEAN = "the mean of the number of species"
    COUNT_VARIANCE = "the variance of the number of species"
    COUNT_LAW = "the law of the number of species"
    LIMIT = "some positive limit"

    # The text gives it a meaning that is none of the above, so it has no usual one either.
    UNKNOWN = "?"


PARAMETERS = (
    Role.PARAMETER,
    Role.PARAMETER_MEASURE,
    Role.CONCENTRATION,
    Role.DISCOUNT,
    Role.BASE_CONCENTRATION,
    Role.BASE_DISCOUNT,
)
BY_CONVENTION = "(by convention)"
DRAWS = (Role.OBSERVATION, Role.LABEL)


@stored
class Source(IntEnum):
    """Says where a binding comes from. The stronger source wins."""

    CONVENTION = 1
    USE = 2
    TEXT = 3
    USER = 4


@stored
class Shape(NamedTuple):
    """A `Shape` is a name as a scope knows it.

    An index is None if it varies: n, n_k and n_0 are three names.
    """

    base: str
    indices: tuple[str | None, ...] = ()
    is_a_vector: bool = False

    @classmethod
    @functools.lru_cache(maxsize=4096)
    def of(cls, written: sympy.Expr) -> Shape | None:
        if isinstance(written, (Call, Run)):
            return cls.of(written.head if isinstance(written, Call) else written.item)
        if isinstance(written, Letter) and (indices := (*written.lower, *written.upper)):
            fixed = (str(x) if x.is_Integer or str(x) in GREEK else None for x in indices)
            return cls(written.base.replace("bold", ""), tuple(fixed))
        if isinstance(written, Letter):
            return cls.named(written.spelling)
        is_a_name = isinstance(written, sympy.Symbol) and not written.is_Dummy
        return cls.named(written.name) if is_a_name else None

    @classmethod
    @functools.lru_cache(maxsize=4096)
    def named(cls, name: str) -> Shape:
        """Return the shape of a name as "read as" prints it, such as alpha_0, K_+ or n_{j,k}."""
        base, _, subscript = name.partition("_")
        indices = re.findall(r"[^{},]+", subscript)
        is_a_label = any(not re.fullmatch(r"\d+|[A-Za-z]", x) and x not in GREEK for x in indices)
        if is_a_label:
            return cls(name)
        fixed = tuple(x if x.isdigit() or x in GREEK else None for x in indices)
        return cls(base.replace("bold", ""), fixed, "bold" in base and not fixed)

    @property
    def family(self) -> Shape:
        """Return the shape with every index varying. The index 0 stays: it marks the base."""
        return self._replace(indices=tuple(x if x == "0" else None for x in self.indices))

    @property
    def letter(self) -> sympy.Expr:
        """Return a written letter that has this shape."""
        indices = [
            sympy.sympify(x) if x and x.isdigit() else sympy.Symbol(x or "j") for x in self.indices
        ]
        return Letter(self.base, self.base, indices, [])

    def written(self, role: Role) -> str:
        letters = _INDICES.get(role, "jki")
        if role in (*DRAWS, Role.GROUP_SPECIES_COUNT) and len(self.indices) == 2:
            letters = "j" + letters
        indices = [x or letters[min(i, len(letters) - 1)] for i, x in enumerate(self.indices)]
        subscript = f"{{{','.join(indices)}}}" if len(indices) > 1 else "".join(indices)
        return "_".join(filter(None, [self.base + "bold" * self.is_a_vector, subscript]))


_INDICES = {
    **dict.fromkeys(DRAWS, "i"),
    **dict.fromkeys((Role.SPECIES_COUNT, Role.SHARED_COUNT, Role.SINGLETON_COUNT), "nml"),
    **dict.fromkeys((Role.GROUP_SPECIES_COUNT, Role.UNKNOWN), "nm"),
    Role.MULTIPLICITY: "ln",
}


@stored
@dataclass(frozen=True)
class Binding:
    """A `Binding` gives a name its role. As text, it is a line of the glossary.

    A parameter may have a `value` in the model's own names. The group is the first of two indices,
    unless it `has_group_last`. `why` says what a name that is UNKNOWN was defined as.
    """

    name: Shape
    role: Role
    source: Source
    span: Span | None = field(default=None, compare=False)
    value: sympy.Expr | None = None
    has_group_last: bool = False
    why: str = ""

    @property
    def is_its_own_value(self) -> bool:
        """Return whether the name is a parameter that has the model's own name."""
        return self.value is not None and Shape.of(self.value) == self.name

    def __str__(self) -> str:
        has_a_value = self.value is not None and not (self.value.is_Dummy or self.is_its_own_value)
        meaning = to_text(self.value) if has_a_value else self.role.value
        order = ", with the group last" if self.has_group_last else ""
        return f"{self.name.written(self.role)} is {meaning}{order}"
