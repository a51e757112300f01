"""Herz: the higher of two exploding dice, with help, rerolls, contests, stress and conditions."""

# Each command's line in the help. It stands here so that `probkit --help` need not import the tables.
SUMMARIES = {
    "odds": "the chance of each band of a check",
    "assist": "a check with help, accepted or refused",
    "reroll": "what each Herz buys in rerolls, and what it risks",
    "contest": "who wins a contest, and who takes a consequence",
    "avoid": "the cost of avoiding a condition, and the risk of being out",
    "strength": "one Herz kept, spent on a reroll, or spent on a strength",
    "scene": "the chance to get through a study's scenes",
    "adventure": "how a party gets through a study's adventures",
    "solve": "the die, Herz or goal that gives a chance",
}
