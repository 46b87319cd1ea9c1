"""Exact knapsack searches over integers, for items with multiplicities."""

from exactrisk.solve.finite.knapsack.enumeration import balance_by_enumeration
from exactrisk.solve.finite.knapsack.items import Items, Selection
from exactrisk.solve.finite.knapsack.search import balance, pack

__all__ = ["Items", "Selection", "balance", "balance_by_enumeration", "pack"]
