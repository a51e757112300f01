"""How far explosions are followed. At a depth of n digits, a chance of less than 10 ** -n is left for each die."""

DICE_DEPTH = 30  # for dice on their own, so that even a chance of 1e-15 has all its digits
POOL_DEPTH = 20  # for pools, and for dice that cost too much at their own depth: 100,000 of them leave at most 1e-15
RULE_DEPTH = 17  # for dice that a rule reads, where each value multiplies the work: dozens leave less than 1e-15
