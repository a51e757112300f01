"""Qin: the difference of two ten-sided dice, against a threshold."""

# Each command's line in the help. It stands here so that `probkit --help` need not import the tables.
SUMMARIES = {
    "odds": "the chance to pass a test, by bonus and threshold",
    "margin": "the chance of each margin of success",
    "chi": "the Chi pool over a run of tests",
    "chain": "the chance of each ending of a study's chains",
    "solve": "the ST or bonus that gives a chance",
}
