"""What programs mean. Expected figures are counted here, follow from AnyDice's manual, or come from dyceum."""

import itertools
import random
import re
import warnings
from collections import Counter
from fractions import Fraction

import pytest

from probkit import InputError, LimitError, ProbkitWarning
from probkit.anydice_language import functions, values
from probkit.anydice_language.program import run_program
from probkit.base import limits
from tests.support.random_anydice import random_program


def shares(weights):
    total = sum(weights.values())
    return {value: Fraction(weight) / Fraction(total) for value, weight in weights.items() if weight}


def outputs(text, fractions=True):
    dice = run_program(text, fractions).values()
    return [shares(dict(zip(die.odds.values.tolist(), die.odds.weights.tolist(), strict=True))) for die in dice]


def counted(rule, *sides):
    return shares(Counter(itertools.starmap(rule, itertools.product(*(range(1, side + 1) for side in sides)))))


def falling(*rolls):
    return sorted(rolls, reverse=True)


@pytest.mark.parametrize(
    ("operation", "value"),
    [
        ("2 + 3 * 4 ^ 2", 50),
        ("-3 ^ 2", 9),
        ("2 ^ 3 ^ 2", 64),
        ("2 ^ -1", 0),
        ("-7 / 2", -3),
        ("7 / 0", 0),
        ("1 | 1 & 0", 0),
        ("!5 + !0", 1),
        ("{1, 4, 4} = 4", 2),
        ("{1, 9} < {2}", 1),
        ("{2, 2} > {2}", 1),
        ("{1..3:2} * 2", 24),
        ("#{3d4, 1:0, 5 . . 2}", 10),
        ("#-120", 3),
        ("#3d1", 1),
        ("#(3d6)", 3),
        ("{1, 3, 3, 9}@{5, 6, 7}", 19),
        ("2@-358", -5),
        ("d{} + 4", 4),
        ("0d6", 0),
        ("[maximum of 500d6]", 3000),
        ("1@[reverse [sort {4, 2, 8}]]", 2),
        ("[count {1, 1, 2} in {1, 2, 3}]", 3),
    ],
)
def test_numbers_and_sequences(operation, value):
    assert outputs(f"output {operation}") == [{value: 1}]


@pytest.mark.parametrize(
    ("program", "rule", "sides"),
    [
        ("X: d6 output X - X", lambda a, b: a - b, (6, 6)),
        ("output -2d3 * d2", lambda a, b, c: -(a + b) * c, (3, 3, 2)),
        ("outputd2d4", lambda n, a, b: a + b * (n == 2), (2, 4, 4)),
        ("output d6 <= {2, 3}", lambda a: int(a <= 5), (6,)),
        ("output {1, 3, 3}@4d5", lambda *r: falling(*r)[0] + 2 * falling(*r)[2], (5,) * 4),
        ('set "position order" to "lowest first" output 1@3d4', min, (4, 4, 4)),
        ("output [middle 2 of 5d3]", lambda *r: sum(falling(*r)[1:3]), (3,) * 5),
        ("output [highest 2 of 2d4 and d6 and 3]", lambda *r: sum(falling(*r, 3)[:2]), (4, 4, 6)),
        ("output [lowest 2 of 3d(d2 * 1000000000)]", lambda *r: sum(sorted(r)[:2]) * 10**9, (2, 2, 2)),
        ("output [3d4 contains d2]", lambda n, *r: int(n in r), (2, 4, 4, 4)),
        ("output [explode d2]", lambda a, b, c: 1 if a == 1 else 3 if b == 1 else 4 + c, (2, 2, 2)),
        (
            "function: if A:n else B { if A { result: B } result: 0 } output [if d2 = 1 else d3]",
            lambda a, b: b * (a == 1),
            (2, 3),
        ),
        ("function: f X:n { if X < 3 { result: d{} } result: X } output [f d4]", lambda a: a + 2, (2,)),
        (
            "function: g { result: Y } function: f X:n { Y: 2 * X result: [g] } Y: 0 output [f d40]",
            lambda a: 2 * a,
            (40,),
        ),
        ("function: f A:n B:n { B: B + A result: B } output [f d3 (d3)]", lambda a, b: a + b, (3, 3)),
        ("function: f A:n { result: 2@A + #A } output [f d120]", lambda a: int(f"{a}0"[1]) + len(str(a)), (120,)),
    ],
)
@pytest.mark.parametrize("fractions", [True, False])
def test_dice_and_functions(program, rule, sides, fractions):
    [found] = outputs(program, fractions)
    assert found == (counted(rule, *sides) if fractions else pytest.approx(counted(rule, *sides)))


@pytest.mark.parametrize("fractions", [True, False])
def test_scattered_positions_of_a_pool_too_large_to_list(fractions):
    both, first, fourth = outputs("output {1, 4, 4}@30d12 output 1@30d12 output 4@30d12", fractions)
    means = [sum(value * chance for value, chance in odds.items()) for odds in (both, first, fourth)]
    assert means[0] == pytest.approx(means[1] + 2 * means[2], rel=1e-12)
    assert both[3] == pytest.approx(Fraction(1, 12**30), rel=1e-9, abs=0)


def test_a_call_is_not_answered_from_before_a_change():
    program = """
        function: g { result: N } function: f S:s { result: [g] + 1@S }
        loop N over {0, 10} { output [f 2d1 ] }
        function: g { result: -N } output [f 2d1]
        output 1@12 set "position order" to "lowest first" output 1@12
    """
    assert outputs(program) == [{1: 1}, {11: 1}, {-9: 1}, {1: 1}, {2: 1}]


def test_a_variable_that_is_read_and_then_set_carries_over_as_in_anydice():
    with pytest.warns(ProbkitWarning, match=r"\[add \?\] reads SUM before it sets it"):
        found = outputs("SUM: 0 function: add N:n { SUM: SUM + N result: SUM } output [add d30] output SUM")
    assert found == [counted(lambda n: n * (n + 1) // 2, 30), {0: 1}]


def test_recursion_goes_a_thousand_calls_deep_and_works_each_call_out_once():
    program = """
        set "maximum function depth" to 1000
        function: steps N:n { if N < 1 { result: 0 } result: 1 + ([steps N - 1] + [steps N - 1]) / 2 }
        output [steps d2 + 990]
    """
    assert outputs(program) == [shares({991: 1, 992: 1})]


def test_rounding_errors_do_not_grow_in_a_loop():
    [die] = run_program("X: d3 loop N over {1..200} { X: (X + X) / 2 } output X", False).values()
    assert die.odds.weights.sum() == pytest.approx(1, abs=1e-12)


def test_batches_shrink_before_they_fill_the_memory(monkeypatch):
    monkeypatch.setattr(values, "_BATCH_NUMBERS", 2000)
    monkeypatch.setattr(functions, "_BATCH", 700)
    found = outputs("function: f A:n B:n { result: A * B - A } output [f d40 (d50)]")
    assert found == [counted(lambda a, b: a * b - a, 40, 50)]


@pytest.mark.parametrize("seed", range(16, 46))
def test_random_programs_agree_with_dyceum(seed):
    program = random_program(seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from dyceum import anydice as peer

        expected = [shares(dict(odds)) for _, odds in peer.run(program)]
        found = outputs(program, fractions=bool(seed % 2))
    assert found == [pytest.approx(odds, abs=1e-10) for odds in expected], program


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("3d6", "line 1, column 1: cannot read '3' here. Expected a statement such as output 3d6."),
        ("output 1\r\noutput 2 +", "line 2, column 11: the program ends too early. Expected a value"),
        ("output (1 + 2", "Expected an operator, or ')'."),
        ("output 2d6 x 2", "column 12: cannot read 'x' here. Expected a statement such as output 3d6, an operator, or"),
        ("Output 3d6", "A keyword such as output is in small letters"),
        ("output 1 \\ note", "column 10: cannot read '\\\\' here."),
        ("output 1 named ‘a’", "Write double quotes"),
        ("output 1 named “a", "a double quote at each end"),
        ("output 3D6", "Dice have a small d"),
        ("X1: 3", "has no digits"),
        ("output 4d6kh3", "[highest 3 of 4d6]"),
        ("output d6 // a note", "between backslashes"),
        ("output d20 &gt; 5", "&gt; is >"),
        ("```\noutput d6\n```", "backticks"),
        ("function: f { result: 1\n X: 2 }", "line 2, column 2: this is never reached"),
        ("output d6 * 1.5", "whole numbers only"),
        ('output legacy "3d6"', "legacy notation"),
        ("BONUS: 1\noutput BONSU", "line 2, column 8: there is no variable 'BONSU'. Did you mean 'BONUS'?"),
        ('output 1 named "a [N]"', "column 20: there is no variable 'N'"),
        (
            "output 1 + [higest 1 of d6]",
            "column 12: there is no function '[higest ? of ?]'. Did you mean '[highest ? of",
        ),
        ("function: f X:x {}", "column 15: 'x' is no type"),
        ("function: f {\n output 1 }", "line 2, column 2: 'output' cannot stand inside a function"),
        ("result: 1", "belongs inside a function"),
        ("X: 1\n if d6 > 3 { output 1 }", "line 2, column 2: a condition must be a number, and this is dice"),
        ("function: f { if [f] { result: 1 } } output [f]", 'a call beyond "maximum function depth"'),
        ("output 1 + d2@3d6", "column 14: a position must be a number"),
        ("output {1..d6}", "the end of a range must be a number"),
        ("loop N over 3 {}", "a loop goes over a sequence"),
        ('set "explode dept" to 3', "Did you mean 'explode depth'?"),
        ('set "explode depth" to 0', "expected a number of 1 or more"),
        ('set "position order" to 1', 'expected "highest first" or "lowest first"'),
        ("output 0 ^ -1", "0 has no negative power"),
        ("output [maximum of 1000d6 + 1]", "too rare to be listed"),
    ],
)
def test_an_error_says_where_and_what_is_expected(program, message):
    with pytest.raises(InputError, match=r"^line \d+, column \d+: ") as caught:
        run_program(program, False)
    assert message in str(caught.value)


@pytest.mark.parametrize("fault", [")", "%", ""])
def test_a_fault_far_into_a_long_program(fault):
    with pytest.raises(InputError, match=r"^line 30001, column \d+: .* Expected a value"):
        run_program("\n" * 30_000 + f"output 1 + {fault}", False)


@pytest.mark.parametrize(
    ("program", "counts"),
    [
        ("output 1" + " " * 100_000, "characters"),
        ("output " + "-" * 1500 + "1", "build on each other"),
        ('set "maximum function depth" to 99999999 function: f { result: 1 + [f] } output [f]', "calls inside"),
        ("loop N over {1..1000000000000} {}", "numbers in a sequence"),
        ("S: {1} loop N over {1..99} { S: {S, S} }", "numbers in a sequence"),
        ("loop N over {1..3000} { output 1 }", "outputs"),
        (f'output 1 named "{"x" * 501}"', "name of an output"),
        ("function: f S:s { result: 1 } output [f 50d50]", "steps"),
        ("output 100000d1000", "steps"),
        ("output d9999999", "faces"),
        ("output 9 ^ 99999999999", "points"),
        ("X: 1 loop N over {1..99} { X: X + X }", "points"),
        ("function: f N:n { result: N * 4294967296 * 4294967296 } output [f d100]", "points"),
        ("output d100 ^ 64", "points"),
    ],
    ids=lambda text: text[:30],
)
def test_a_program_beyond_a_limit_is_refused(program, counts):
    with pytest.raises(LimitError, match=f"too many .*{counts}"):
        run_program(program, False)


def test_loops_inside_each_other_run_out_of_steps(monkeypatch):
    monkeypatch.setattr(limits, "ANYDICE_STEPS", limits.ANYDICE_STEPS._replace(most=500_000))
    with pytest.raises(LimitError, match="too many steps"):
        run_program("S: {1..999} loop A over S { loop B over S { loop C over S {} } }", False)


def damaged(seed):
    rng = random.Random(seed)
    tokens = re.findall(r'"[^"]*"|[a-z]+|[A-Z]+|\d+|[<>!]=|\S', random_program(seed % 500))
    if seed % 2:  # still well formed, so that it is run
        numbers = [position for position, token in enumerate(tokens) if token.isdigit()]
        for position in rng.sample(numbers, 2):
            tokens[position] = rng.choice(["(d{})", "{}", "0", "(-7)", "9" * 15, "(2d3)", "{2, 0}", "LIST", "DIE"])
        return " ".join(tokens)
    strays = [*'{}[]():,.\\"@#^d-?\0é٣\n', "d{}", "{}", "0", "9" * 15, "9" * 30, "result:", "else", '"[G]"']
    for _ in range(rng.randint(1, 3)):
        position = rng.randrange(len(tokens))
        tokens[position : position + rng.randint(0, 1)] = rng.choice([[], [rng.choice(strays)], [rng.choice(tokens)]])
    return " ".join(tokens)


@pytest.mark.filterwarnings("ignore::probkit.ProbkitWarning")
def test_a_damaged_program_runs_or_gets_an_error_with_its_place():
    ran = 0
    for seed in range(100):
        try:
            run_program(damaged(seed), False)
            ran += 1
        except InputError as error:
            assert re.match(r"line \d+, column \d+: ", str(error))
    assert 10 < ran < 90
