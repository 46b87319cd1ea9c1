"""Terms without a context: their balls, their normal form, and the signs of constants."""
