"""Branch and bound on the largest item first, in a beam that widens until nothing is lost.

A node has fixed the counts of the items so far. Its bound is the optimum when the other items may
be split, and it has a critical item and penalties of its own (see `state`). Left out for good:

- A node whose bound reaches the ceiling.
- A node whose fixed items miss no less and spend no less than those of another node.
- The counts beyond one whose bound reaches the ceiling. They are tried outward from the count in
  the parent's split optimum, and the bound, which is convex in the count, can only rise.
- Every other count of an item, if one penalty lifts the node's bound to the ceiling.

Whatever else the beam has no room for is *dropped*, and the least bound dropped is what the pass
proves. This wins where the sizes fall geometrically, as in tails and in the types of a sample.
"""

from __future__ import annotations

from functools import partial
from operator import attrgetter
from typing import NamedTuple

from exactrisk.solvers.finite.knapsack.state import Search, Steps
from exactrisk.solvers.finite.knapsack.totals import RunningTotals

_BEAM_BYTES = 40_000_000  # for the nodes that are kept; their children take a few times as much
_EFFORT_PER_NODE = 256  # dominance may leave a few nodes of very many children
_NODE_WORK = 40


class BranchChoice(NamedTuple):
    """A branch on the way to a node. An item with no choice is taken if it precedes `critical`."""

    item: int
    copies: int
    critical: int
    earlier: BranchChoice | None


class BeamNode(NamedTuple):
    """A node, whose `missed` and `spent` include all the open items before the critical one."""

    bound: int
    missed: int
    spent: int
    critical: int
    choice: BranchChoice | None


_NO_ITEM = -1  # the critical item of a node that can afford none of the open ones


def widening_beam(search: Search) -> Steps:
    """Search until the optimum is proved, or the beam outgrows its memory."""
    widest = 1 + _BEAM_BYTES // (1500 + max(map(abs, search.corner)).bit_length() // 2)
    effort = 1
    while effort <= _EFFORT_PER_NODE * widest:
        search.prove_penalty(0)
        if search.finished():
            return
        yield from Descent(search, min(effort, widest), effort).run()
        effort *= 4


class Descent:
    """One pass through the items still in question, which it numbers by falling ratio.

    It keeps `width` nodes at each item, and tries about `effort` children.
    """

    def __init__(self, search: Search, width: int, effort: int) -> None:
        problem = search.problem
        self.search, self.width, self.effort = search, width, effort
        self.dropped = search.value
        self.items = search.free_items()
        self.gains = [problem.gains[i] for i in self.items]
        self.costs = [problem.costs[i] for i in self.items]
        self.counts = [problem.counts[i] for i in self.items]
        self.sizes = [problem.size(i) for i in self.items]
        self.levels = sorted(range(len(self.items)), key=self.sizes.__getitem__, reverse=True)
        self.start = self.items.index(search.critical)
        self.open = RunningTotals()
        self.children: list[BeamNode] = []

    def run(self) -> Steps:
        for count, gain, size in zip(self.counts, self.gains, self.sizes, strict=True):
            self.open.append(count * gain, count * size)
            yield 10
        nodes = [self._root()]
        leaders = {self.start: nodes[0].bound}  # the least bound for each critical item
        for item in self.levels:
            if not nodes or nodes[0].bound >= self.search.ceiling:
                break
            self.open.remove(item)
            cutoff = self.search.ceiling
            if len(nodes) == self.width:
                cutoff = min(cutoff, nodes[-1].bound)
            penalties = {critical: self._penalty(item, critical) for critical in leaders}
            cheapest = min([bound + penalties[critical] for critical, bound in leaders.items()])
            if cheapest >= cutoff and item not in leaders:
                self._drop(cheapest)
            else:
                yield from self._branch(nodes, item, penalties, cutoff)
                yield 5 * len(self.children)
                nodes = self._survivors()
                leaders = {node.critical: node.bound for node in reversed(nodes)}
            yield 25 + 5 * len(leaders)
        self.search.prove(self.dropped)

    def _root(self) -> BeamNode:
        search, gain, cost = self.search, self.gains[self.start], self.costs[self.start]
        held = search.held(search.critical)
        missed, spent = search.missed + held * gain, search.spent - held * cost
        room = -search.problem.excess(missed, spent)
        return BeamNode(
            missed - gain * room // self.sizes[self.start], missed, spent, self.start, None
        )

    def _drop(self, bound: int) -> None:
        self.dropped = min(self.dropped, bound)

    def _penalty(self, item: int, critical: int) -> int:
        """The least that one changed copy of the item adds to a bound."""
        crossed = self.gains[item] * self.costs[critical] - self.costs[item] * self.gains[critical]
        return abs(crossed) // self.sizes[critical]

    def _branch(
        self, nodes: list[BeamNode], item: int, penalties: dict[int, int], cutoff: int
    ) -> Steps:
        """List the children of the nodes, leaving out most of those that reach the cutoff."""
        self.children = []
        tries = 1 + self.effort // len(nodes)
        for node in nodes:
            if node.critical == item:
                fits = -self.search.problem.excess(node.missed, node.spent) // self.sizes[item]
                yield from self._walk(node, item, fits, -1, tries, cutoff)
                yield from self._walk(node, item, fits + 1, 1, tries, cutoff)
                continue
            self.children.append(node)
            if (least := node.bound + penalties[node.critical]) >= cutoff:
                self._drop(least)
            elif item < node.critical:
                yield from self._walk(node, item, self.counts[item] - 1, -1, tries, cutoff)
            else:
                yield from self._walk(node, item, 1, 1, tries, cutoff)

    def _walk(
        self, node: BeamNode, item: int, copies: int, step: int, tries: int, cutoff: int
    ) -> Steps:
        """List the children from this many copies outward."""
        tried = 0
        while 0 <= copies <= self.counts[item]:
            child = self._child(node, item, copies)
            yield _NODE_WORK
            if child is None:
                return
            if tried == tries or (tried and child.bound >= cutoff):
                self._drop(child.bound)
                return
            self.children.append(child)
            if len(self.children) > 2 * self.width + 16:
                self.children = self._survivors()
            copies, tried = copies + step, tried + 1

    def _child(self, node: BeamNode, item: int, copies: int) -> BeamNode | None:
        """Fix the item, split the open ones anew, and offer the selection short of the split."""
        search, problem = self.search, self.search.problem
        change = copies - self.counts[item] if item < node.critical else copies
        missed = node.missed - change * self.gains[item]
        excess = problem.excess(node.missed, node.spent) + change * self.sizes[item]
        gain, size = self.open.before(node.critical)
        missed, excess = missed + gain, excess - size
        critical = _NO_ITEM
        if excess <= 0:
            critical = self.open.first_beyond(-excess)
            gain, size = self.open.before(critical)
            missed, excess = missed - gain, excess + size
        spent = excess + missed if problem.balanced else excess
        choice = BranchChoice(item, copies, critical, node.choice)
        if critical in (_NO_ITEM, len(self.items)):  # nothing is split, so the node is solved
            search.offer(missed, spent, partial(self._taken, choice, 0))
            return None
        gain, cost, size = self.gains[critical], self.costs[critical], self.sizes[critical]
        bound = missed - gain * -excess // size
        if bound < search.ceiling:
            fits = -excess // size
            search.offer(
                missed - fits * gain, spent + fits * cost, partial(self._taken, choice, fits)
            )
        return BeamNode(bound, missed, spent, critical, choice) if bound < search.ceiling else None

    def _survivors(self) -> list[BeamNode]:
        """The undominated children that the beam has room for, by rising bound."""
        ceiling, balanced = self.search.ceiling, self.search.problem.balanced
        fixed = []
        for place, node in enumerate(self.children):
            if node.bound < ceiling:
                gain, size = self.open.before(node.critical)
                cost = size - gain if balanced else size
                fixed.append((node.spent - cost, node.missed + gain, place))
        fixed.sort()
        nodes: list[BeamNode] = []
        least = None
        for _, missed, place in fixed:
            if least is None or missed < least:
                least = missed
                nodes.append(self.children[place])
        nodes.sort(key=attrgetter("bound"))
        if len(nodes) > self.width:
            self._drop(nodes[self.width].bound)
        return nodes[: self.width]

    def _taken(self, choice: BranchChoice | None, copies_of_critical: int) -> list[int]:
        choices = {}
        while choice:
            choices[choice.item], choice = choice, choice.earlier
        taken, critical = self.search.base(), self.start
        for item in self.levels:
            if item in choices:
                _, copies, critical, _ = choices[item]
            elif item == critical:
                copies = copies_of_critical
            else:
                copies = self.counts[item] if item < critical else 0
            taken[self.items[item]] = copies
        return taken
