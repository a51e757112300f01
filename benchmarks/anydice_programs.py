"""AnyDice programs of the kinds that take long, run by probkit and by dyceum. Each side gives every output's mean."""

import warnings

import probkit

PROGRAMS = {
    "sums": ("Sums of many dice", "loop N over {1..8} { output (10 * N)d8 + (4 * N)d10 + 3d6 * N }"),
    "count": (
        "Successes in pools of exploding dice",
        "loop N over {1..4} { output [count {8..30} in Nd[explode d10]] }",
    ),
    "keep": ("Keeping the best of large pools", "loop N over {10..16} { output [highest 5 of Nd12] }"),
    "rolls": (
        "A function of every roll of a pool",
        """
        function: score ROLL:s {
          if (ROLL = 1) > (ROLL >= 8) { result: -1 }
          result: (ROLL >= 8) + (1@ROLL = 2@ROLL)
        }
        loop N over {2..7} { output [score Nd10] }
        """,
    ),
    "opposed": (
        "A function that loops over two pools",
        """
        function: ATTACK:s against DEFENCE:s {
          WINS: 0
          loop P over {1..#DEFENCE} { if P@ATTACK > P@DEFENCE { WINS: WINS + 1 } }
          result: WINS
        }
        output [5d6 against 4d6]
        """,
    ),
    "recursion": (
        "A function that calls itself",
        """
        function: climb HEIGHT:n with GRIP:n {
          if HEIGHT >= 12 { result: 1 }
          if GRIP <= 0 { result: 0 }
          result: [climb HEIGHT + d3 with GRIP - (d6 <= 2)]
        }
        set "maximum function depth" to 20
        output [climb 2 with 3]
        """,
    ),
}


def with_probkit(program):
    with warnings.catch_warnings(action="ignore", category=probkit.ProbkitWarning):
        return probkit.anydice(program, summary=True)["mean"].tolist()


def with_dyceum(program):
    with warnings.catch_warnings(action="ignore"):
        from dyceum import anydice

        return [float(odds.mean()) for _, odds in anydice.run(program)]
