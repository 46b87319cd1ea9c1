"""Terms as rational functions of atoms, and the rewrites that bring them to that form."""
