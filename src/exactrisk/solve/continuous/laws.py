"""The continuous and countable laws of the vocabulary."""

from exactrisk.model.families import (
    Cauchy,
    Exponential,
    Geometric,
    Laplace,
    Normal,
    Poisson,
    Uniform,
)

__all__ = ["Cauchy", "Exponential", "Geometric", "Laplace", "Normal", "Poisson", "Uniform"]
