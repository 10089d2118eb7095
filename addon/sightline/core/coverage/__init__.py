"""Which parts of a floor a set of cameras sees, and in how much detail."""
