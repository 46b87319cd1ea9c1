"""Derivations: the steps of a result, checked and then laid out.

`subjects` finds the steps of what was asked for, `worksheet` proves each as a claim, and `blocks`
makes a Document of those that were proved.
"""
