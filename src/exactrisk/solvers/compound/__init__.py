"""Compound decisions: many copies of one two-law problem, decided together."""

from exactrisk.solvers.compound.decide import compound_decide
from exactrisk.solvers.compound.risks import (
    compound_risk,
    empirical_bayes_risk,
    split_risk,
    stratified_risk,
)

__all__ = [
    "compound_decide",
    "compound_risk",
    "empirical_bayes_risk",
    "split_risk",
    "stratified_risk",
]
