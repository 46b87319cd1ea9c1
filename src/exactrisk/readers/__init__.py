"""Files, text and other libraries' objects as model values."""
