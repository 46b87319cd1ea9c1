"""Mathematics as a statistician writes it, apart from any format.

What was read becomes a term (`trees`), and every term becomes boxes (`terms`, `boxes`) through one
set of layouts (`layout`), which alone decides on brackets.
"""
