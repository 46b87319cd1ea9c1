"""Sequential rules: build one, then ask how it behaves under any law."""

from exactrisk.solvers.sequential.calls import operating, sprt
from exactrisk.solvers.sequential.costs import average_risk, compare_cost
from exactrisk.solvers.sequential.data import decide
from exactrisk.solvers.sequential.operation import quantile_n
from exactrisk.solvers.sequential.optimal import optimal_sequential
from exactrisk.solvers.sequential.stages import staged

__all__ = [
    "average_risk",
    "compare_cost",
    "decide",
    "operating",
    "optimal_sequential",
    "quantile_n",
    "sprt",
    "staged",
]
