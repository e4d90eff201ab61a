"""The chance that a fact occurs at least once in the window (origin, origin + horizon].

    P = 1 − exp(−a · rate^b)        rate = background + Σ rate(evidence)

`history` counts the facts up to an origin, `evidence` finds what bears on a pair, and `network` gives each piece its
rate. `model` learns from `examples`, `recalibration` fits a and b, and `ranking` lists the likeliest facts.
"""
