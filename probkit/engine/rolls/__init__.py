"""A rule over dice: crossing the dice, calling the rule, and checking it."""
