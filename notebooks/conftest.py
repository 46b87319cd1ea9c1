"""On a new machine, matplotlib may say that it is building its font cache. No cell should."""

import matplotlib.font_manager  # noqa: F401
