"""Takes the densities of the data out of a rule for one draw, so that its weights can be checked.

Such a factor is a function of another letter with the draw's own index, as f(y_i | φ_k) is in a
rule for z_i; or of a letter that the rule is given; or else it is an integral or a product of such.
"""

from __future__ import annotations

from exact_mssp.syntax import shapes, words
from exact_mssp.syntax.shapes import ROUND_OR_SQUARE
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, descendants, has, span_of, split_at
from exact_mssp.terms.functions import FUNCTIONS

_ENDS_OF_A_TERM = (Kind.SIGN, Kind.GAP, Kind.SEPARATOR, Kind.RELATION, Kind.STOP)


class Densities:
    """Takes the densities of the data out of the rule that has this left side.

    `data` gathers the letters of the data in the factors that were taken out.
    """

    def __init__(self, left: Nodes) -> None:
        self._left = left
        is_a_chance = len(left) == 2 and left[0].base in words.OPERATORS
        subject, *given = split_at(left[1].children if is_a_chance else left, Kind.BAR)[0]
        self._draw = subject[0] if subject and given and subject[0].children else None
        self._given = {_letter(x) for nodes in given for x in nodes if x.kind is Kind.NAME}
        self.data: list[Node] = []
        self._letters: set[str] = set()

    def taken_from(self, nodes: Nodes) -> list[Node]:
        """Return the nodes with (1) in the place of each density."""
        kept, place = list[Node](), 0
        while self._draw and place < len(nodes):
            node, end = nodes[place], self._end_of_a_density(nodes, place)
            if end:
                self._letters |= {_letter(x) for x in descendants(nodes[place:end])}
                one = Node(Kind.NUMBER, "1", node.span)
                node = Node(Kind.BRACKETS, "(", span_of(nodes[place:end]), [one])
            elif node.kind is not Kind.NAME and node.children:
                node = node._replace(children=self.taken_from(node.children))
            kept.append(node)
            place = end or place + 1
        return kept if self._draw else [*nodes]

    def left_side(self, right: Nodes) -> list[Node]:
        """Return the left side without what it is given only for the densities' sake."""
        assert self._draw is not None
        idle = self._letters - {_letter(x) for x in (self._draw, *descendants(right))}

        def shortened(nodes: Nodes) -> list[Node]:
            (subject, given, *_), (bar, *_) = split_at(nodes, Kind.BAR)
            items = [x for x in shapes.items(given) if x]
            own = [x for x in items if _letter(x[0]) not in idle]
            if len(own) < len(items):  # Dots may have stood between those that are gone.
                own = [x for x in own if x[0].kind is not Kind.DOTS or len(own) > 2]
                own = own or [[Node(Kind.DOTS, "...", bar.span)]]
            comma = Node(Kind.SEPARATOR, ",", bar.span)
            return [*subject, bar, *[x for item in own for x in (comma, *item)][1:]]

        if has(self._left, Kind.BAR):
            return shortened(self._left)
        name, group = self._left
        return [name, group._replace(children=shortened(group.children))]

    def _end_of_a_density(self, nodes: Nodes, first: int) -> int:
        """Return where the density that starts at `first` ends, or 0 if none starts there."""
        head, end = nodes[first], first + 1
        while end + 1 < len(nodes) and nodes[end].kind in (Kind.CARET, Kind.UNDERSCORE):
            end += 2
        if head.kind is Kind.INTEGRAL or head.is_a(Kind.BIG, "Product"):
            start = end
            while end < len(nodes) and not _ends_a_term(nodes[end]):
                end += 1
            inner = range(start, end)
            return end if any(self._end_of_a_density(nodes[:end], i) for i in inner) else 0
        is_a_call = end < len(nodes) and nodes[end].is_a(Kind.BRACKETS, *ROUND_OR_SQUARE)
        if head.kind is not Kind.NAME or not is_a_call:
            return 0
        inside = nodes[end].children
        if head.text == "exp":
            data = [x for x in descendants(inside) if self._has_the_draws_index(x)]
        else:
            arguments = split_at(inside, Kind.BAR)[0][0]
            is_known = head.base in (*FUNCTIONS, *words.INDICATORS, "I") or has(
                arguments, Kind.SIGN
            )
            data = [] if is_known else [*filter(self._is_data, arguments)]
        self.data += data
        return end + 1 if data else 0

    def _is_data(self, node: Node) -> bool:
        assert self._draw is not None
        is_given = _letter(node) in self._given - {_letter(self._draw)}
        return node.kind is Kind.NAME and (is_given or self._has_the_draws_index(node))

    def _has_the_draws_index(self, node: Node) -> bool:
        assert self._draw is not None
        own = shapes.names_in(self._draw.children)[-1:]
        is_another = node.kind is Kind.NAME and _letter(node) != _letter(self._draw)
        return is_another and any(index in own for index in shapes.names_in(node.children))


def _letter(node: Node) -> str:
    return node.base.replace("bold", "")


def _ends_a_term(node: Node) -> bool:
    return node.kind in _ENDS_OF_A_TERM or shapes.is_word(node, "if", "for", "otherwise", "when")
