"""Generated exercises.

Each topic has a module of makers, which draw numbers until an exercise shows its point and has tidy
answers. `series` picks those of a seed, and `sheet` proves their solutions and lays them out.
"""
