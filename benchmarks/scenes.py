"""The scenes and characters that are timed, as plain data that probkit and the baselines both read."""

EMOTIONS = ("red", "orange", "yellow", "green", "blue", "indigo", "velvet")

HERO = {"name": "Jördis", "body": 8, "psyche": 6, "herz": 3}
SIX_STEPS = {
    "name": "Cellar",
    "emotion": "red",
    "need": 4,
    "reroll_below": 4,
    "avoid": "if-safe",
    "steps": [
        {"attribute": "body", "emotion": "red"},
        {"attribute": "psyche", "emotion": "orange"},
        {"attribute": "body", "emotion": "red", "harm_on": ["disaster", "failure", "partial"]},
        {"attribute": "psyche", "emotion": "blue", "spell": True},
        {"attribute": "body", "emotion": "red"},
        {"attribute": "psyche", "emotion": "red"},
    ],
}

VETERAN = {"name": "Emil", "body": 12, "psyche": 12, "herz": 5}
TWENTY_STEPS = {
    "name": "Gauntlet",
    "emotion": "red",
    "need": 10,
    "reroll_below": 4,
    "avoid": "if-safe",
    "steps": [
        {
            "attribute": ("body", "psyche")[at % 2],
            "emotion": EMOTIONS[at % 7],
            "spell": True,
            "harm_on": ["disaster", "failure", "partial"],
            **({"harm_to": EMOTIONS[at % 7]} if at % 3 else {}),
        }
        for at in range(20)
    ],
}

SIX_HARSH_STEPS = TWENTY_STEPS | {"name": "Short gauntlet", "need": 3, "steps": TWENTY_STEPS["steps"][:6]}
TWELVE_HARSH_STEPS = TWENTY_STEPS | {"name": "Long gauntlet", "need": 6, "steps": TWENTY_STEPS["steps"][:12]}

# What the rules make of the shorter scenes, for the baselines: the dice, and where stress overflows at which step.
EMOTION_DICE = dict(zip(EMOTIONS, (8, 6, 4, 4, 4, 4, 6), strict=True))
OVERFLOWS = {("Cellar", 5): ["green"]}
TRAITS = ("body", "psyche", *EMOTIONS)
BANDS = ("disaster", "failure", "partial", "success", "outstanding")
BAND_STARTS = (2, 4, 8, 12)
AVOID_COSTS = (3, 3, 2, 1, 0)
SCENE_FIGURES = ("win", "out", "mean_successes", "mean_herz_left", "mean_conditions", "unspent_win")
