"""Exact knapsack searches over integers, for items with multiplicities.

`runs` brings the items into a standard form, and `state` holds the best selection and the proved
bound. Strategies improve the two in `turns`: `core`, `beam`, `cardinality`, and `ties` with
`change`. Each module says why what it leaves out cannot hold a better selection.
"""

from exactrisk.solvers.finite.knapsack.enumeration import balance_by_enumeration
from exactrisk.solvers.finite.knapsack.items import KnapsackItems, Selection
from exactrisk.solvers.finite.knapsack.search import balance, pack

__all__ = ["KnapsackItems", "Selection", "balance", "balance_by_enumeration", "pack"]
