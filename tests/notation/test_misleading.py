"""Text that would mislead in silence: it keeps its figure, and gets a rewrite for each reading."""

import itertools
import math
import random
import re
import shlex
import warnings

import pytest

from probkit import InputError, LimitError, ProbkitWarning, d
from probkit.engine.programs import budget
from probkit.engine.results.distribution import distribution_of
from probkit.notation.formulas import Scope, node_of, read_definitions, read_formula
from tests.support.rewrites import rewrites_in
from tests.support.running import ROOT

DECK = "d{1..13:4}"
PAIR_FROM_ONE_DECK = 1 - math.comb(13, 5) * 4**5 / math.comb(52, 5)
PAIR_PUT_BACK = 1 - math.perm(13, 5) / 13**5
GAME = Scope({"dmg": "d6", "again": 9, "deck": DECK, "blow": "dmg + 1"})


def mean(text, scope=None):
    if scope:
        return distribution_of(node_of(read_formula(text, scope), scope), False).mean()
    return d(text).exact().mean()


def listed(count, sides, score):
    throws = itertools.product(range(1, sides + 1), repeat=count)
    return sum(score(sorted(throw, reverse=True)) for throw in throws) / sides**count


def three_swings(same_damage):
    """The chance of 12 damage from three swings that hit one time in three."""
    chance = 0
    for hits in (2, 3):
        reach = listed(1, 6, lambda die, hits=hits: hits * die[0] >= 12) if same_damage else None
        reach = reach or listed(hits, 6, lambda dice: sum(dice) >= 12)
        chance += math.comb(3, hits) * (1 / 3) ** hits * (2 / 3) ** (3 - hits) * reach
    return chance


@pytest.mark.parametrize(
    ("text", "scope", "here", "meant"),
    [
        ("t = 9; d10!>=t", None, 0.2, 6.875),
        ("d10!>=(again)", GAME, 0.2, 6.875),
        ("d6!>=(5)", None, 1 / 3, 5.25),
        ("1 + 2d10!!>=again", GAME, None, 14.75),
        ("d10xo>=again", GAME, 0.2, 6.6),
        ("count(repeat(3, d20 + 5 >= 15))", None, 3, 1.65),
        ("hit() = if d20 >= 10 then 1 else 0; hits = repeat(3, hit()); count(hits)", None, 3, 1.65),
        ("count(pool(d6 >= 5, d8 >= 5))", None, 2, 1 / 3 + 1 / 2),
        ("hits = 6d6cs>=5; count(hits)", None, 1, 2),
        ("count(3d6 + 2d8 >= 5)", None, 3 - 3 * 4 / 384, 2),
        ("a = 3d6; b = 2d8; count(a + b >= 5)", None, 3 - 3 * 4 / 384, 2),
        ("total(only(d6 + d8 >= 7))", None, None, 15 / 8),
        (f"largest_set(repeat(5, draw(1, {DECK}))) >= 2", None, PAIR_PUT_BACK, PAIR_FROM_ONE_DECK),
        (f"card() = draw(1, {DECK}); largest_set(repeat(5, card())) >= 2", None, PAIR_PUT_BACK, PAIR_FROM_ONE_DECK),
        (f"card() = draw(1, {DECK}); a = card(); b = card(); a == b", None, 1 / 13, 3 / 51),
        (f"largest_set(pool(draw(1, {DECK}), draw(1, {DECK}))) == 2", None, 1 / 13, 3 / 51),
        ("a = draw(1, d4); b = draw(1, d4, a); c = draw(1, d4, a); b == c", None, 1 / 3, 0),
        ("total(repeat(3, if d6 >= 5 then dmg else 0)) >= 12", GAME, three_swings(True), three_swings(False)),
        ("highest(repeat(2, blow))", GAME, 4.5, 161 / 36 + 1),
        ("total(repeat(2, if dmg > 3 then dmg else 0)) == 12", GAME, 1 / 6, 1 / 36),
        ("max(dmg, dmg)", GAME, 3.5, 161 / 36),
        ("4 d20 +3", None, 45, 13.5),
        ("3d6k1kl1", None, listed(3, 6, max), 7),
        ("4d6kh3dl1", None, listed(4, 6, lambda dice: sum(dice[:2])), 15869 / 1296),
        ("3d(d6+1)", None, 8.25, 13.5),
        ("7+1d10!1=10", None, 0.11, 13.05),
    ],
)
def test_it_keeps_its_figure_and_offers_each_reading(text, scope, here, meant):
    with pytest.warns(ProbkitWarning) as caught:
        found = mean(text, scope)
    assert here is None or found == pytest.approx(here)
    assert [mean(rewrite, scope) for rewrite in rewrites_in(caught[0].message)[:2]] == pytest.approx([found, meant])


def test_a_definition_that_reads_a_rule_at_each_call():
    with pytest.warns(ProbkitWarning, match=r"define and call it as hit\(dmg\)") as caught:
        assert mean("hit() = dmg; hit() == hit()", GAME) == 1
    [anew] = rewrites_in(caught[0].message)
    assert mean(anew, GAME) == pytest.approx(1 / 6)
    assert mean("hit(dmg) = dmg; hit(dmg) == hit(dmg)", GAME) == 1


def test_an_input_that_holds_dice_in_one_row_only():
    formula = read_formula("total(repeat(2, dmg + 1))", Scope({"dmg": 3}))
    with pytest.warns(ProbkitWarning, match="holds one roll of d6"):
        node_of(formula, GAME)


@pytest.mark.parametrize(
    "text",
    [
        "if d10! >= again then 1 else 0",
        "count(5d10! >= again)",
        "d8! > d6!",
        "dice = 5d6; count(dice) + count(only(dice >= 5))",
        "count(4d6 + again >= 12)",
        f"if d2 == 1 then draw(1, {DECK}) else highest(draw(2, {DECK}))",
        "draw(1, d4) + draw(1, d6)",
        "hit(damage) = if d2 == 1 then damage else 0; hit(dmg) + hit(dmg)",
        "hit() = dmg; if d2 == 1 then hit() else 2 * hit()",
        "once = dmg; total(repeat(2, once + d4)) + once + once",
        "8d6dh2dl2 + 5d6dl1kh2",
        "sides = 2d4; d(sides)",
        "3 W6",
    ],
)
def test_what_says_what_it_means_is_quiet(text):
    assert mean(text, GAME) > 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2d20cs>=(7 + 3)", 1.1),
        ("2d10cs<=(d6+3)", 1.3),
        ("!roll 2d6+1", 8),
        (
            "(d4+1, 3, 2d6kl1)kh1",
            sum(max(a + 1, 3, min(b)) for a in range(1, 5) for b in itertools.product(range(1, 7), repeat=2)) / 144,
        ),
        ("d{01-50, 51-100}", 50.5),
        ("(10d6cs>=4)d6", 17.5),
        ("m ax(d 6, d6)", 161 / 36),
    ],
)
def test_spellings_that_read(text, expected):
    assert mean(text) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "rewrite"),
    [
        ("4d6-L", "4d6dl1"),
        ("8d6-H-H-L-L", "8d6dh2dl2"),
        ("2 + 4d6 - L + 1", "2 + 4d6dl1 + 1"),
        ("8d6mi2", "8d6min2"),
        ("d6ma5", "d6max5"),
        ("W+6", "w6+6"),
        ("3d+2", "3d6+2"),
        ("4d6e6kh3", "highest(4d6!, 3)"),
        ("10d2e2k3", "highest(10d2!, 3)"),
        ("4d10e8", "4d10!8"),
        ("{4d6}kh3", "4d6kh3"),
    ],
)
def test_spellings_that_get_their_true_rewrite(text, rewrite):
    with pytest.raises(InputError) as caught:
        d(text)
    assert rewrite in rewrites_in(caught.value)


def test_extra_dice_kept_apart():
    assert mean("highest(4d6!, 3)") == pytest.approx(12.83, abs=0.005)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("{4d6}kh3", "as its dice in Roll20 and rpg-dice-roller"),
        ("3d6cs>5", "only marks a critical in Roll20 and rpg-dice-roller"),
        ("4d10e8", "explode on exactly 8, as in Avrae"),
        ("d6*(1,5)", "Only whole numbers"),
    ],
)
def test_what_a_refusal_says_of_other_tools(text, said):
    with pytest.raises(InputError, match=said):
        d(text)


def test_many_large_dice_are_refused_before_the_work(monkeypatch):
    worked_out = []
    pmf_of = budget.pmf_of
    monkeypatch.setattr(budget, "pmf_of", lambda *args: worked_out.append(args) or pmf_of(*args))
    with pytest.warns(ProbkitWarning), pytest.raises(LimitError, match="cases of a formula"):
        d("(d1000)d(d1000)").exact()
    assert len(worked_out) < 30
    assert mean("sides = d50; (d50)d(sides)") == pytest.approx(25.5 * 13.25)


MODIFIERS = [
    *("kh1", "kl2", "k2", "dl1", "d1", "dh", "!", "x", "!!", "!p", "xo", "!>=5", "!>4", "!6", "!2", "x6", "x=6", "!=3"),
    *("!>=9", "ro1", "rr<=2", "r1", "r", "ro<2", "min2", "max4", "cs>=4", "cs6", "cs=6", "cs>4", "cs>=4f1"),
    *("e6", "e5", "ie5", "t5", "t5f1", "mi2"),
]
MISLEADING = [
    *(
        "3d6!>=again - 4",
        "(again)d6!!>=(3)",
        "d6! >= again",
        "count(repeat(2, d6 > dmg()))",
        "count(2d6 + d4 + 1 >= 5)",
    ),
    *("total(repeat(2, dmg + blow))", "highest(repeat(2, dmg * dmg()))", "dmg + dmg", "draw(2, deck)", "4d6 - L"),
    *("sets(repeat(2, draw(1, deck())))", "sets(pool(draw(1, d6), draw(2, d6), d4))", "(p = 3d6; p >= 5)", "8d6 / 2"),
    *("(p = 2d6; q = 2d4; p > q)", "count(3d6! >= 5)", "highest(d6, d8)", "(a = draw(1, d6); a + draw(1, d6))"),
    *("(again)d6r1", "2d(again)cs>(dmg)", "3d(again)!kh(2)", "2d(d4)", "(4d6)d1", "(2)d66", "(d6 != 3)", "(d6!=again)"),
]


def doubtful_notation(rng, depth=1):
    def term():
        kind = rng.random()
        if kind < 0.6 or not depth:
            modifiers = rng.choices(MODIFIERS, k=rng.choice([0, 1, 1, 2, 3]))
            counts = ["1", "2", "4"] if set(modifiers) & set(MODIFIERS[-6:]) else ["", "1", "2", "4"]  # d6e6 is a name
            return rng.choice(counts) + rng.choice(["d6", "d6", "W8", "d{1,2,6}"]) + "".join(modifiers)
        if kind < 0.8:
            return rng.choice([str(rng.randint(0, 9)), f"({doubtful_notation(rng, 0)})"])
        members = ",".join(doubtful_notation(rng, 0) for _ in range(rng.randint(1, 2)))
        return f"{{{members}}}{rng.choice(['', '', 'kh1', 'cs>=4'])}"

    text = term() + rng.choice(["", "", "", f"+{term()}", f"*{term()}"])
    if rng.random() < 0.4:
        text += rng.choice([">=", ">", "<", "=", "!="]) + rng.choice(["3", "5", "5+2", "(4)", "(d4+1)"])
    return text


def messages(read, text):
    """What reading it warns of, or else its refusal."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            read(text)
        except InputError as error:
            return [str(error)], False
    return [str(warning.message) for warning in caught], True


def test_every_rewrite_reads_with_no_further_warning(texts=900):
    rng = random.Random(1)
    offered = 0
    for _ in range(texts):
        read, text = d, doubtful_notation(rng)
        if rng.random() < 0.4:
            read = lambda text: read_formula(text, GAME)  # noqa: E731
            piece = rng.choice(MISLEADING) if rng.random() < 0.5 else text
            text = rng.choice(["{}", "y = 1; {}", "y = {}; y + 1", "max({}, 1)", "if again > 1 then {} else 0"]).format(
                piece
            )
        found, reads = messages(read, text)
        for message in found:
            rewrites = [rewrite for rewrite in rewrites_in(message) if "…" not in rewrite]
            for rewrite in rewrites:
                assert messages(read, rewrite) == ([], True), f"{text} -> {rewrite}"
            if reads and read is d and rewrites and "!" not in text:  # endless dice take long
                with warnings.catch_warnings(action="ignore"):
                    assert mean(rewrites[0]) == pytest.approx(mean(text)), text
            offered += len(rewrites)
    assert offered > texts


def test_a_studys_own_explode_wins_and_it_is_still_a_name():
    assert mean("explode = d4; explode + 1") == 3.5
    assert mean("explode(d4 == 4)", Scope(definitions=read_definitions("explode(test) = 10 * test"))) == 2.5
    assert mean("if explode then explode(d6 == 6) else 0", Scope({"explode": True})) == pytest.approx(4.2)


def test_the_manuals_formulas_give_no_warning():
    pages = {page.name: page.read_text("utf-8") for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]}
    lines = re.findall(r"^\$ probkit dice (.*)\n(?!\.\.\.\n  To say)", "".join(pages.values()), re.MULTILINE)
    commands = [shlex.split(line.partition(" --")[0], comments=True) for line in lines if "# exit" not in line]
    texts = [text for command in commands for text in command]
    texts += re.findall(r"^```text\n(.*?)^```", pages["formulas.md"], re.DOTALL | re.MULTILINE)
    assert len(texts) > 15
    assert [text for text in texts if messages(d, text) != ([], True)] == []


def test_the_manual_is_right_about_the_formulas_that_warn():
    table = (ROOT / "docs/formulas.md").read_text("utf-8").split("so they warn:")[1].split("\n##")[0]
    names = "dice = 5d6; again = 9; x = d6; deck() = d52; "
    rows = [re.findall("`(.*?)`", line) for line in table.splitlines() if line.startswith("| `")]
    assert len(rows) > 5
    for typed, *rewrites in rows:
        assert messages(d, names + typed)[0], typed
        assert all(messages(d, names + rewrite) == ([], True) for rewrite in rewrites), typed
