"""Derivatives, limits, signs, roots, integrals and sums of functions of one variable.

It knows no statistics. Its variable, and the facts about the others, are an argument: an Axis.
"""
