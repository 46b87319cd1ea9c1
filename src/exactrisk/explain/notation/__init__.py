"""Mathematics as a statistician writes it, apart from any format.

Terms (`terms`) and statements as they were read (`trees`) both become boxes (`boxes`) through
one set of layouts (`layout`), which alone decides on brackets.
"""
