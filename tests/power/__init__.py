"""Simulated power cuts: what a disk may hold (disk), what Silt makes of it (views), the work that
is cut (stories), and the ways to cut it (trials)."""
