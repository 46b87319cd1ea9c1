"""Derivations: the steps of a result, checked and then laid out.

`subjects` asks the `writers` for the steps of a result, `worksheet` proves each as a claim, and
`blocks` makes a Document of those that were proved.
"""
