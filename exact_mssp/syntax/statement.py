"""Reads a display as a paper has it: its statements, with their conditions and definitions."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import sympy

from exact_mssp.errors import FormulaError
from exact_mssp.syntax import shapes, where, words
from exact_mssp.syntax.approaches import check_is_exact, with_plain_arrows
from exact_mssp.syntax.chances import at_the_probability, is_a_density_of_a_law
from exact_mssp.syntax.clauses import Clause, clauses_of
from exact_mssp.syntax.densities import Densities
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.grammar import Grammar
from exact_mssp.syntax.iterations import without_iterations
from exact_mssp.syntax.left_out import (
    as_a_number,
    left_out_index,
    with_full_marks,
    with_marks_apart,
    with_the_others_given,
    without_marks,
)
from exact_mssp.syntax.lexer import IN_LAW
from exact_mssp.syntax.lists import read_list
from exact_mssp.syntax.notation import INEQUALITIES
from exact_mssp.syntax.sides import Side, read_side
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, descendants, has, span_of, split, split_at
from exact_mssp.syntax.vocabulary import Vocabulary
from exact_mssp.terms.written import Listed, Operator, Relation

DEFINING = ("where", "with")


@dataclass(frozen=True)
class Statement:
    """Holds a chain of sides, with its conditions.

    A relation stands between each two sides: ==, ∝, ~, ≈, ≍, →, !=, or an inequality.
    """

    sides: tuple[Side, ...]
    relations: tuple[Node, ...]
    conditions: tuple[Relation, ...]
    span: Span


@dataclass(frozen=True)
class Display:
    """Holds one way to read a passage. `vocabulary` has what was met on the way."""

    statements: list[Statement]
    vocabulary: Vocabulary

    def with_values(self, changed: Callable[[sympy.Expr], sympy.Expr]) -> Display:
        """Return the display with the value of each side changed."""
        statements = [
            replace(each, sides=tuple(replace(x, value=changed(x.value)) for x in each.sides))
            for each in self.statements
        ]
        return replace(self, statements=statements)


def read_display(
    passage: Passage, vocabulary: Vocabulary, definitions: Sequence[Passage] = ()
) -> Display:
    r"""Read a display's statements. `definitions` are where-clauses that were given apart.

    >>> from exact_mssp.syntax.formula import Passage
    >>> text = r"\rho &= 1/a \approx 0.33, \quad \text{where } a = \alpha + 1."
    >>> [side.value for side in read_display(Passage.of(text), Vocabulary()).statements[0].sides]
    [rho, 1/(alpha + 1), 33/100]
    """
    clauses = read_clauses(passage, vocabulary, definitions)
    chains, later = sort_clauses(
        clauses, vocabulary, lambda clause: _is_a_definition(clause, clauses, vocabulary)
    )
    statements = [_read_chain(chain, vocabulary) for chain in chains]
    conditions = [x.nodes for x in later if span_of(x.nodes) not in vocabulary.used_clauses]
    if not any(map(first_problem, statements)):
        defined = [each.clause for each in vocabulary.definitions]
        check_are_used([x for x in clauses if span_of(x.nodes) in defined], vocabulary)
    shared = [each for clause in conditions for each in read_conditions(clause, vocabulary)]
    return Display(
        [replace(x, conditions=(*x.conditions, *shared)) for x in statements], vocabulary
    )


def read_clauses(
    passage: Passage, vocabulary: Vocabulary, definitions: Sequence[Passage]
) -> list[Clause]:
    """Cut a passage into clauses, in which a word that one of them defines is one name."""
    clauses = _clauses(passage, definitions, vocabulary, vocabulary.names())
    defined = {head for clause in clauses[1:] for head in _defined_word(clause)}
    if defined and (names := vocabulary.names()) is not None:
        return _clauses(passage, definitions, vocabulary, names | defined)
    return clauses


def sort_clauses(
    clauses: Sequence[Clause], vocabulary: Vocabulary, is_a_definition: Callable[[Clause], bool]
) -> tuple[list[list[Node]], list[Clause]]:
    """Return the chains and the conditions. Definitions and ranges go into the vocabulary."""
    chains, conditions = [clauses[0].nodes], []
    for clause in clauses[1:]:
        if clause.word == "or":
            raise clause.nodes[0].error('"or" between statements is not understood')
        if clause.word == "iff":
            chains[-1] = [
                *chains[-1],
                Node(Kind.RELATION, "⟺", clause.nodes[0].span),
                *clause.nodes,
            ]
        elif is_a_definition(clause):
            where.add_definition(vocabulary, where.definition_in(clause.nodes))
        elif _is_a_condition(clause):
            conditions.append(clause)
            if where.is_a_range(where.as_inequalities(clause.nodes)):
                where.add_range(vocabulary, clause.nodes)
        else:
            chains.append(clause.nodes)
    return chains, conditions


def _clauses(
    passage: Passage, definitions: Sequence[Passage], vocabulary: Vocabulary, names: set[str] | None
) -> list[Clause]:
    nodes = without_iterations(passage.nodes(names))
    if any(shapes.lone(node.children, Kind.SIGN, "-") for node in descendants(nodes)):
        nodes = with_full_marks(nodes)
    if any(node.text == "setminus" for node in descendants(nodes)):
        nodes = with_marks_apart(nodes)
    nodes = with_the_others_given(nodes)
    if index := left_out_index(nodes):
        vocabulary.left_out, nodes = index, without_marks(nodes, index)
        vocabulary.left_out_as_a_number = as_a_number(nodes, index)
    if not (clauses := clauses_of(_with_a_chance_in_symbols(nodes))):
        raise passage.span.end.error("the formula ends too early")
    return clauses + [x for each in definitions for x in clauses_of(each.nodes(names), "where")]


def _with_a_chance_in_symbols(nodes: list[Node]) -> list[Node]:
    """Rewrite "a new table with probability p" as P(a new table) = p."""
    if (parts := at_the_probability(nodes)) is None or not all(parts):
        return nodes
    event, chance = parts
    span = span_of(event)
    operator, brackets = Node(Kind.NAME, "P", span, base="P"), Node(Kind.BRACKETS, "(", span, event)
    return [operator, brackets, Node(Kind.RELATION, "==", span.end), *chance]


def _defined_word(clause: Clause) -> list[str]:
    """Return the name that a clause may define. LaTeX prints a word like rate as four letters."""
    (head, *_), signs = split_at(clause.nodes, Kind.RELATION)
    letters = [node for node in head if node.kind is Kind.NAME]
    if clause.word not in DEFINING or not signs or not letters:
        return []
    is_spelled = len(head) - len(letters) < 2 and letters[-1].span.stop - letters[0].span.start
    return ["".join(x.text for x in letters)] if is_spelled == len(letters) else [letters[0].text]


def _is_a_definition(clause: Clause, clauses: Sequence[Clause], vocabulary: Vocabulary) -> bool:
    (head, *rest), signs = split_at(clause.nodes, Kind.RELATION)
    if [sign.text for sign in signs] != ["=="] or where.is_a_range(clause.nodes):
        return False
    if not (named := shapes.head_of(head)) or _is_a_number(rest[0]):
        return False
    name, arguments = named
    others = (x for each in clauses if each is not clause for x in shapes.names_in(each.nodes))
    if clause.word in DEFINING:
        return any(other.partition("_")[0] == name.base for other in others)
    is_plain = bool(arguments or not name.children) and name.base not in words.OPERATORS
    is_used = name.text in others and name.text not in vocabulary.spellings
    return is_plain and is_used and not clause.word


def _is_a_number(nodes: Nodes) -> bool:
    return not shapes.names_in(nodes)


def _is_a_condition(clause: Clause) -> bool:
    sides, signs = split_at(with_plain_arrows(clause.nodes)[0], Kind.RELATION)
    if not signs or signs[0].text in ("~", "∝", "≈", "≍"):
        return clause.word not in ("", *DEFINING)
    if clause.word not in ("", *DEFINING) or signs[0].text in ("∈", "⊂", "⊃"):
        return True
    if signs[0].text == "==" and [node.text for node in sides[1]] == ["∅"]:
        return True
    if signs[0].text == "==" and not (has(clause.nodes, Kind.SEPARATOR) or _is_a_number(sides[1])):
        return False
    has_indices = any(node.children for node in sides[0] if node.kind is Kind.NAME)
    is_simple = all(x.kind in (Kind.NAME, Kind.NUMBER, Kind.SEPARATOR, Kind.SIGN) for x in sides[0])
    is_a_bound = clause.word in DEFINING and signs[0].text in INEQUALITIES
    return is_a_bound or (is_simple and (not has_indices or sides[0][0].text.endswith("_0")))


def check_are_used(clauses: Sequence[Clause], vocabulary: Vocabulary) -> None:
    for span in (span_of(clause.nodes) for clause in clauses):
        if span not in vocabulary.used_clauses:
            raise span.error("the formula does not use this; drop it, or check its spelling")


def read_conditions(nodes: Nodes, vocabulary: Vocabulary) -> list[Relation]:
    return conditions_in(Grammar(vocabulary), nodes)


def conditions_in(reader: Grammar, nodes: Nodes) -> list[Relation]:
    """Read a clause's conditions: n, m ≥ 1 is two, and so is (a, b) → (0, 1)."""
    items = read_list(reader, with_plain_arrows(nodes)[0], nodes[0])
    reader.check_names()
    conditions, waiting = [], list[sympy.Expr]()
    for item in items:
        if not isinstance(item, Relation):
            waiting.append(item)
            continue
        lefts = [*waiting, *(item.left.items if _is_a_tuple(item.left) else [item.left])]
        rights = item.right.items if _is_a_tuple(item.right) and item.sign != "∈" else [item.right]
        if len(rights) not in (1, len(lefts)):
            raise nodes[0].error("this does not give each name one value")
        conditions += [Relation(item.sign, *pair) for pair in zip(lefts, itertools.cycle(rights))]
        waiting = []
    if waiting and not all(each.is_Symbol for each in waiting):  # "For all n" says nothing.
        raise nodes[0].error("this condition is not understood")
    return conditions


def _is_a_tuple(value: sympy.Expr) -> bool:
    return isinstance(value, Listed) and value.bracket == "("


def _read_chain(nodes: Nodes, vocabulary: Vocabulary) -> Statement:
    if any(node.is_a(Kind.RELATION, "⟺") for node in nodes):
        return _read_an_equivalence(nodes, vocabulary)
    is_of_a_letter = nodes[1:2] and nodes[1].kind is Kind.RELATION and not nodes[0].children
    runs, signs = sides_and_signs(nodes if is_of_a_letter else where.as_inequalities(nodes))
    if len(runs) == 2 and signs[0].text in ("==", "∝", "~") and vocabulary.choices is not None:
        runs, signs = _as_a_conditional(runs, signs[0], vocabulary)
    before = ["", *(sign.text for sign in signs)]
    sides = [read_side(Grammar(vocabulary), run, sign) for run, sign in zip(runs, before)]
    for sign in signs:
        check_is_exact(sign)
    limits = [
        x
        for sign in signs
        for label in sign.children
        for x in read_conditions(label.children, vocabulary)
    ]
    return Statement(tuple(sides), tuple(signs), tuple(limits), span_of(nodes))


def _read_an_equivalence(nodes: Nodes, vocabulary: Vocabulary) -> Statement:
    """Read an "iff". Each side is a whole equation, so none is taken for a claim of its own."""
    runs, signs = split(nodes, lambda node: node.is_a(Kind.RELATION, "⟺"))
    sides = []
    for run in runs:
        equations = read_conditions(run, vocabulary)
        is_in_law = any(node.base == IN_LAW for node in run)
        if [x.sign for x in equations] != ["=="] or is_in_law:
            raise run[0].error("each side of iff must be one equation")
        sides.append(Side(span_of(run), equations[0], has_operator=equations[0].has(Operator)))
    return Statement(tuple(sides), tuple(signs), (), span_of(nodes))


def _as_a_conditional(
    runs: list[list[Node]], sign: Node, vocabulary: Vocabulary
) -> tuple[list[list[Node]], list[Node]]:
    """Return the two sides and their sign, rewritten if they state a conditional law.

    p(x | y) = Dir(a) says that x | y ~ Dir(a). A rule is left with its weights alone.
    """
    left, right = runs
    is_a_chance = len(left) == 2 and words.OPERATORS.get(left[0].base) == "P"
    if (is_a_chance or has(left, Kind.BAR)) and is_a_density_of_a_law(right):
        return [[*left[1].children] if is_a_chance else left, right], [sign._replace(text="~")]
    densities = Densities(left)
    weights = densities.taken_from(right)
    is_a_law = sign.text == "~" and len(right) == 2 and right[0].text in words.LAWS
    if is_a_law or not densities.data:
        return runs, [sign]
    vocabulary.data_of_densities += densities.data
    ways = (
        " its weights are proportional to the chances",
        "its weights are the chances before the data",
    )
    own = "∝" if not vocabulary.choose(sign, "", *ways) else "==" if is_a_chance else "~"
    return [densities.left_side(weights), weights], [sign._replace(text=own)]


def sides_and_signs(nodes: Nodes) -> tuple[list[list[Node]], list[Node]]:
    """Return the sides of a chain, and the signs between them.

    A line may end with the sign that starts the next, and a chain may start with one.
    """
    # In "G | X = x ~ ...", what is given has signs of its own.
    tilde = next((i for i, node in enumerate(nodes) if node.is_a(Kind.RELATION, "~", "∝")), 0)
    given = nodes[:tilde] if has(nodes[:tilde], Kind.BAR) else ()
    runs, signs = split_at(nodes[len(given) :], Kind.RELATION)
    runs[0][:0] = given
    if not runs[-1]:
        raise signs[-1].span.end.error("the formula ends too early")
    for place in reversed(range(len(signs))):
        if runs[place]:
            continue
        if place and signs[place].text != signs[place - 1].text:
            raise signs[place].error("a side is missing here")
        if not place and not _gives_the_value(signs[0], runs[1]):
            raise signs[0].error("this relation has no left side, and so gives no value")
        del runs[place], signs[place]
    return runs, signs


def _gives_the_value(sign: Node, side: Nodes) -> bool:
    """Return whether a sign with no left side gives a value.

    "= x" and "≈ 0.33" do, but "> 1/2" and "≈ 1" do not.
    """
    is_rounded = any(node.kind is Kind.NUMBER and "." in node.text for node in side)
    return sign.text == "==" or (sign.text == "≈" and is_rounded)


def first_problem(statement: Statement) -> FormulaError | None:
    return next((side.problem for side in statement.sides if side.problem), None)
