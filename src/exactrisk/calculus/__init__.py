"""Signs, roots and integrals of functions of one variable. It knows no statistics.

A function is a term in x. Its constants may be irrational or have free parameters.
"""
