"""Loads matplotlib, which refuses to load if MPLBACKEND names a backend that is not installed.

Jupyter exports that variable to the programs that it starts. Our figures need no backend.
"""

import os
import sys
from contextlib import suppress

if "matplotlib" not in sys.modules and (_name := os.environ.pop("MPLBACKEND", None)):
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = _name
    with suppress(ValueError):  # the user's own figures still get the backend, if there is one
        matplotlib.rcParams["backend"] = _name
