"""Sequential rules: build one, then ask how it behaves under any law."""

from exactrisk.solve.sequential.costs import average_risk, compare_cost
from exactrisk.solve.sequential.data import decide
from exactrisk.solve.sequential.operation import operating, quantile_n
from exactrisk.solve.sequential.optimal import optimal_sequential
from exactrisk.solve.sequential.stages import staged
from exactrisk.solve.sequential.thresholds import sprt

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
