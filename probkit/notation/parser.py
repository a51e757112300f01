"""From text to a tree, for notation and formulas alike.

The parser is written out by hand, since the same letters are a name, a keyword or a modifier according to where they
stand, and a line break ends a line only where the line could end. It refuses only what it cannot make a tree of: what
is doubtful is left to ``checks``.
"""

import contextlib
import itertools
import re
from collections.abc import Callable, Sequence
from fractions import Fraction

from probkit.base import limits
from probkit.base.errors import InputError
from probkit.base.readers import fold
from probkit.notation.cursor import Cursor
from probkit.notation.text import KEYWORDS, MODIFIER_LETTERS, Place, Text, name_problem, read_text, reads_as_dice
from probkit.notation.tree import (
    SETTING,
    Bracketed,
    Dice,
    FaceRange,
    Form,
    Modifier,
    Number,
    changes_something,
    is_notation,
    last_term,
    walk,
)

QUOTED = r""""[^"\n]*"|'[^'\n]*'"""
_DIE = r"[dw](?: *[\d%({]|f)"
_DIE_WITHOUT_SIDES = r"[dw] *(?:[-+*),]|\Z)"
_FOREIGN = r"(?:i?e|t|m[ia])(?=\d)"  # modifiers of chat bots, which are read so that a rewrite can be offered
_MODIFIER_WORD = re.compile(rf"(?:{MODIFIER_LETTERS}|{_FOREIGN}\d+(?:f\d+)?)*+(?:[kd]|min|max)?")
_LOOP = r"for +(?!(?:and|or|then|else)\b)[^\s#;()=<>!+*/%,.\[-]+ *(?:in\b|from\b|of\b|=)"
_LOOP_FORM = "A loop counts through numbers, as in for shot in 1..3 do hits = hits + 1."
_HAS_FIELDS = ("name", "call", "bracket", "field", "index")


def parse(typed: str, *, test: bool = False, pasted: bool = False, decimals: bool = False) -> Form:
    """The lines of an expression. In a ``test``, = always compares. ``pasted`` text may come from another tool.

    Spaces and line breaks mean nothing in plain notation, so whatever is notation without them is read without them.
    """
    text = read_text(typed, pasted)
    if not re.search(r"[;#\"']|\d\s+\d|(?<![^\W\d])or\b", text.plain):
        with contextlib.suppress(InputError):
            tree = _Parser(text.without_spaces(), test, pasted).whole()
            if is_notation(tree):
                return tree
    return _Parser(text, test, decimals=decimals).whole()


def quoted_words(quoted: str) -> tuple[str, ...]:
    return tuple(sorted(fold(word) for word in quoted[1:-1].replace(",", " ").split()))


class _Parser(Cursor):
    def __init__(self, text: Text, test: bool, no_names: bool = False, decimals: bool = False) -> None:
        super().__init__(text)
        self.test = test
        self.no_names = no_names  # so a word that begins like a die is one
        self.decimals = decimals
        self.depth = 0

    def form(self, kind: str, start: int, parts: Sequence[Form] = (), value: object = None) -> Form:
        return Form(kind, self.place(start), tuple(parts), value)

    def nested(self, read: Callable[[], Form]) -> Form:
        limits.NESTING.check(self.depth, "Give some of the parts a name, each on a line of its own.")
        self.depth += 1
        form = read()
        self.depth -= 1
        return form

    # Lines

    def whole(self) -> Form:
        lines = self.lines()
        if not self.sees(r"\Z", over_lines=True):
            raise self.stuck("an operator, or the end of the line", over_lines=True)
        return Form("lines", Place(self.text, 0, len(self.text.plain)), tuple(lines))

    def lines(self) -> list[Form]:
        lines: list[Form] = []
        while True:
            while self.take(";", over_lines=True):
                pass
            if self.sees(r"\)|\Z", over_lines=True):
                return lines
            lines.append(self.line())
            if self.depth and len(lines) == 1 and self.sees(r",(?=.*\) *[kd])"):
                return lines  # the first of a set, such as (d4, d6)kh1
            if not self.sees(r"[;\n)]|\Z"):
                raise self.unended(lines[-1])

    def unended(self, line: Form) -> InputError:
        """For a line that goes on where it cannot."""
        last = [piece for piece in walk(line) if piece.place.end == line.place.end][-1]
        if last.kind == "name" and last.value in ("for", "foreach", "while", "loop"):
            return last.place.error(
                f"{_LOOP_FORM} It is a line of its own. To stop early, test a name inside it: do if alive then …."
            )
        if last.kind == "field" and self.sees(r"\(\)"):
            return last.place.error("a field that holds dice rolls anew each time, so leave out the brackets.")
        is_spaced_name = last.kind == "field" and self.sees(r"(?:\w+ )*\w+\.\w|'\w*[- ]?\w+\.\w")
        if is_spaced_name or self.sees(r"\.[\"']"):
            return last.place.error('a name with spaces goes in square brackets, as in weapons["Heavy gun"].cost.')
        if last.kind == "field" and self.word().isalpha() and self.word() not in (*KEYWORDS, "in", "do", "x"):
            joined = f"{last.place.typed}_{self.word()}"
            return self.stuck(f"an operator, or the end of the line. If the two words are one field, write {joined}")
        return self.stuck("an operator, or the end of the line")

    def line(self) -> Form:
        start = self.skip(over_lines=True)
        word = self.word()
        if word == "if" and not self.sees("if *=(?!=)"):
            return self.choice(self.line)
        if word == "for" and self.sees(_LOOP):
            return self.loop()
        if not word or word[0].isdigit() or self.test:
            return self.expression()
        after = self.text.plain[start + len(word) :]
        if re.match(r" *=(?!=)", after) and not (reads_as_dice(word) and self.is_last_line()):
            name = self.name()
            self.take("=")
            return self.form("set", start, [self.nested(self.expression)], name)
        step = re.match(r" *([-+*])=", after)
        if step:
            raise self.place(start).error(f"write it out, as in {word} = {word} {step[1]} 1.")
        looks_defined = re.match(r" *\((?:[^\W\d][^-+*/(){}<>=;]*|\s*)\) *=(?!=)", after)
        if looks_defined and word not in (*KEYWORDS, "d", "w") and not (name_problem(word) and self.is_last_line()):
            return self.definition()
        may_be_field = re.match(r"[.\[]", after) and word not in KEYWORDS
        setting = self.field_setting() if may_be_field else None
        return setting or self.expression()

    def field_setting(self) -> Form | None:
        """A line such as ``me.hp = 3``, if that is what comes."""
        start = self.at
        field = self.signed()
        if field.kind in ("field", "index"):
            step = self.sees(r"([-+*])=")
            if step:
                raise field.place.error(f"write it out, as in {field.place.typed} = {field.place.typed} {step[1]} 1.")
            if self.take(r"=(?!=)"):
                return self.form("set_field", start, [field, self.nested(self.expression)])
        self.at = start
        return None

    def loop(self) -> Form:
        start = self.at
        self.take("for")
        name = self.name()
        if not self.take_word("in"):
            raise self.place(self.skip()).error(f"in belongs here. {_LOOP_FORM}")
        if self.sees(r"range *\("):
            raise self.place(self.skip()).error(_LOOP_FORM)
        first = self.nested(lambda: self.chain("sum"))
        if not self.take(r"\.\."):
            each_row = f' For each row of a data table, write inputs = {{ {name} = "{first.place.typed}" }}.'
            advice = _LOOP_FORM + (each_row if first.kind == "name" and self.word() == "do" else "")
            raise self.place(self.skip()).error(f"two dots and the last number belong here. {advice}")
        last = self.nested(self.expression)
        if not self.take_word("do"):
            raise self.place(self.skip()).error(f"do belongs here. {_LOOP_FORM}")
        body = self.nested(self.line)
        if not changes_something(body):
            raise body.place.error(
                "a loop gives no result, so its line must set a name, as in dealt = dealt + d6. "
                "For a pool of results, write repeat(3, …)."
            )
        return self.form("for", start, [first, last, body], name)

    def is_last_line(self) -> bool:
        """There, ``d6 = 6`` and ``count(p) = 2`` are tests, and no attempt at a name or a definition."""
        return self.depth > 0 or not re.search(r"[;\n]\s*[^\s#;]", self.text.plain[self.at :])

    def name(self) -> str:
        start = self.skip(over_lines=True)
        if not self.word():
            raise self.stuck("a name")
        self.at += len(self.word())
        place = self.place(start)
        problem = name_problem(place.typed)
        if problem:
            raise place.error(problem)
        return place.typed

    def definition(self) -> Form:
        start = self.at
        name = self.name()
        arguments: list[str] = []
        self.take(r"\(")
        while not self.take(r"\)", over_lines=True):
            if arguments:
                self.expect(",", "a comma, or a closing )")
            arguments.append(self.name())
        if len(set(map(fold, arguments))) < len(arguments):
            raise self.place(start).error("give each argument a name of its own.")
        self.take("=")
        return self.form("define", start, [self.nested(self.expression)], (name, tuple(arguments)))

    def choice(self, branch: Callable[[], Form]) -> Form:
        start = self.skip(over_lines=True)
        parts = []
        branches = []
        has_else = True
        while has_else and self.take_word("if"):
            parts.append(self.nested(self.expression))
            if not self.take_word("then"):
                raise self.stuck("then", over_lines=True)
            branches.append(self.nested(branch))
            parts.append(branches[-1])
            has_else = self.take_word("else")
        if has_else:
            branches.append(self.nested(branch))
            parts.append(branches[-1])
        sets = any(result.kind in SETTING for result in branches)
        for result in branches:
            if result.kind == "define" or (sets and not changes_something(result)):
                raise result.place.error("either every branch sets a name, or every branch gives a value.")
        is_line = branch == self.line
        if not has_else and not (is_line and all(map(changes_something, branches))):
            raise self.missing_else(branches[-1])
        return self.form("when" if sets or not has_else else "if", start, parts)

    def missing_else(self, branch: Form) -> InputError:
        is_equation = branch.kind == "compare" and branch.value == "=="
        if is_equation and branch.parts[0].kind in ("name", "field", "index") and not self.test:
            name, value = (part.place.typed for part in branch.parts)
            return branch.place.error(
                f"== compares. To set {name}, write {name} = {value}; to give a result, add else."
            )
        return self.stuck("else, and the value where the test fails", over_lines=True)

    # Expressions, from the loosest to the tightest

    def expression(self) -> Form:
        return self.joined("or", self.conjunction)

    def conjunction(self) -> Form:
        return self.joined("and", self.comparison)

    def joined(self, keyword: str, read: Callable[[], Form]) -> Form:
        start = self.skip(over_lines=True)
        parts = [read()]
        while self.take_word(keyword):
            parts.append(read())
        return self.form(keyword, start, parts) if len(parts) > 1 else parts[0]

    def comparison(self) -> Form:
        start = self.skip(over_lines=True)
        if self.take_word("not"):
            return self.form("not", start, [self.nested(self.comparison)])
        left = self.chain("sum")
        sign = self.take(r"[<>!=] *=|[<>=]", over_lines=True).replace(" ", "")
        if not sign:
            return left
        return self.form("compare", start, [left, self.chain("sum")], "==" if sign == "=" else sign)

    def chain(self, kind: str) -> Form:
        """A sum of products, or a product of signed atoms."""
        start = self.skip(over_lines=True)
        parts = []
        signs: list[str] = []
        while True:
            parts.append(self.chain("product") if kind == "sum" else self.signed())
            sign = self.take("[-+]" if kind == "sum" else r"\*|//?|%", over_lines=True)
            if sign == "%":
                self.refuse_percentage(parts[-1])
            if not sign:
                return self.form(kind, start, parts, tuple(signs)) if signs else parts[0]
            signs.append(sign)

    def refuse_percentage(self, before: Form) -> None:
        """``50% + 5`` would be the remainder of 50 and 5."""
        is_attached = before.place.end == self.at - 1
        ends_a_term = self.sees(r"[+*/;,)<>=\n]|then\b|else\b|\Z")
        is_number = last_term(before).kind in ("number", "decimal")
        if ends_a_term or (is_attached and self.text.plain[self.at] in " -") or (is_number and self.sees("-")):
            raise self.place(self.at - 1).error(
                "% gives a remainder, as in 7 % 2, and no percentage. For a chance of 30%, write d100 <= 30; "
                "for 30% of x, write floor(x * 30 / 100)."
            )

    def signed(self) -> Form:
        start = self.skip(over_lines=True)
        negative = self.take(r"[-+ \n]+").count("-") % 2
        atom = self.with_fields(self.atom())
        return self.form("minus", start, [atom]) if negative else atom

    def with_fields(self, form: Form) -> Form:
        """Each ``.field`` and ``[word]`` that stands straight after it."""
        start = form.place.start
        for depth in itertools.count(self.depth):
            if form.kind not in _HAS_FIELDS or self.next_at() > self.at or not self.sees(r"\[|\.\w"):
                break
            limits.NESTING.check(depth, "Give some of the parts a name, each on a line of its own.")
            if self.take(r"\["):
                key = self.nested(self.expression)
                self.expect(r"\]", "a closing ]")
                form = self.form("index", start, [form, key])
            else:
                self.take(r"\.")
                word_start = self.at
                self.at += len(self.word())
                form = self.form("field", start, [form], fold(self.place(word_start).typed))
        return form

    def atom(self) -> Form:
        start = self.skip(over_lines=True)
        word = self.word()
        digits = self.take(r"\d{0,15}\.\d{1,30}(?:e-?\d{1,2})?|\de-\d{1,2}") if self.decimals else ""
        if digits:
            return self.form("decimal", start, (), Fraction(digits))
        if self.sees(r"[\d(]"):
            count = self.bracket() if self.sees(r"\(") else self.literal()
            starts_dice = self.sees(_DIE) or self.sees(_DIE_WITHOUT_SIDES)
            return self.dice(count) if starts_dice and count.kind != "group" else count
        if self.starts_a_die(word):
            return self.dice(self.form("number", start, (), 1))
        if self.take(r"\{"):
            return self.group(start, self.listed("}"))
        quoted = self.take(QUOTED)
        if quoted:
            return self.form("quoted", start, (), quoted)
        if word == "if":
            return self.choice(self.expression)
        if word in ("true", "false"):
            self.at += len(word)
            return self.form("truth", start, (), word == "true")
        if not word or word in KEYWORDS:
            raise self.stuck("a number, dice or a name")
        self.at += len(word)
        name = word if self.text.is_notation else fold(self.place(start).typed)
        if not self.take(r"\("):
            return self.form("name", start, (), name)
        arguments = [] if self.take(r"\)", over_lines=True) else self.listed(")")
        return self.form("call", start, arguments, name)

    def literal(self) -> Form:
        start = self.skip()
        value = self.number()
        return self.form("number", start, (), value)

    def listed(self, closing: str) -> list[Form]:
        items = [self.nested(self.expression)]
        while self.take(",", over_lines=True):
            items.append(self.nested(self.expression))
        self.expect(re.escape(closing), f"a comma, or a closing {closing}")
        return items

    def bracket(self) -> Form:
        start = self.skip()
        self.take(r"\(")
        limits.NESTING.check(self.depth, "Use fewer brackets.")
        self.depth += 1
        lines = self.lines()
        self.depth -= 1
        if not lines:
            raise self.stuck("a number, dice or a name", over_lines=True)
        if self.sees(",") and lines[0].kind not in (*SETTING, "define"):
            return self.set_in_brackets(start, lines[0])
        self.expect(r"\)", "a closing )")
        return self.form("bracket", start, lines)

    # Dice

    def set_in_brackets(self, start: int, first: Form) -> Form:
        """Avrae's way to write a group. It needs a keep, or else (1,5) would read as 6."""
        no_keep = self.stuck("an operator, or a closing )")
        self.take(",")
        group = self.group(start, [first, *self.listed(")")])
        if not group.value.of("keep"):
            raise no_keep
        return group

    def starts_a_die(self, word: str) -> bool:
        if not self.sees(_DIE):
            return self.no_names and self.sees(_DIE_WITHOUT_SIDES) is not None
        awaits_a_bracket = len(word) > 2 and word.endswith(("k", "d", "min", "max")) and reads_as_dice(word + "1")
        return self.no_names or word in ("d", "w") or reads_as_dice(word) or awaits_a_bracket

    def dice(self, count: Form) -> Form:
        """From the letter d on."""
        start = count.place.start
        parts = [count]
        letter = self.take("[dw]")
        typed_gap = self.text.typed_at(self.at - 1) - count.place.typed_span[1]
        stands_apart = count.place.end > start and typed_gap > 0
        sides: Number | str = self.take("[%f{]")
        if sides == "{":
            faces = self.listed_faces(parts)
        elif sides:
            faces = [FaceRange(1, 100) if sides == "%" else FaceRange(-1, 1)]
        elif self.sees(r"[\d(]"):
            sides = self.dice_number(parts, "the number of sides")
            faces = [FaceRange(1, sides)]
        else:
            faces = []
        dice = Dice(self.modifiers(parts), tuple(faces), letter, sides, count_stands_apart=stands_apart)
        return self.form("dice", start, parts, dice)

    def group(self, start: int, members: list[Form]) -> Form:
        parts = list(members)
        modifiers = self.modifiers(parts)
        return self.form("group", start, parts, Dice(modifiers, members=len(members)))

    def dice_number(self, parts: list[Form], what: str) -> Number:
        """One that stands in brackets is added to the ``parts`` of its dice."""
        if self.sees(r"\("):
            parts.append(self.bracket())
            return Bracketed(len(parts) - 1)
        if not self.sees(r"-? *\d"):
            raise self.stuck(f"{what}: a number, or a name in brackets such as (n)")
        return self.number()

    def listed_faces(self, parts: list[Form]) -> list[FaceRange]:
        faces = [self.face_range(parts)]
        while self.take(",", over_lines=True):
            faces.append(self.face_range(parts))
        self.expect(r"\}", "a comma, or a closing }")
        return faces

    def face_range(self, parts: list[Form]) -> FaceRange:
        start = self.skip(over_lines=True)
        first: Number = 0
        last: Number = 0
        if self.sees(r"[-\d(]"):
            first = last = self.dice_number(parts, "a face")
            if self.take(r"\.\.") or (isinstance(first, int) and self.take(r"-(?= *\d)")):  # as in a printed table
                last = self.dice_number(parts, "the last face")
        words = quoted_words(self.take(QUOTED))
        copies = self.dice_number(parts, "the number of copies") if self.take(":") else 1
        if self.at == start:
            raise self.stuck('a face, such as 3, 1..6, "hit" or 0:2')
        if isinstance(first, int) and isinstance(last, int) and first > last:
            raise self.place(start).error(f"this range runs backwards. Write {last}..{first}.")
        if isinstance(copies, int) and copies < 1:
            raise self.place(start).error("a face needs at least one copy. Leave it out.")
        return FaceRange(first, last, words, copies)

    def modifiers(self, parts: list[Form]) -> tuple[Modifier, ...]:
        found: list[Modifier] = []
        while self.word() not in KEYWORDS:
            takes_failures = bool(found) and (found[-1].kind == "count" or found[-1].word == "t")
            modifier = self.modifier(parts, takes_failures)
            if not modifier:
                break
            found.append(modifier)
        return tuple(found)

    def modifier(self, parts: list[Form], takes_failures: bool) -> Modifier | None:
        start = self.next_at()
        word = self.take("d?f") if takes_failures else ""
        if word:
            return self.with_condition("failure", start, word, parts)
        if not _MODIFIER_WORD.fullmatch(self.word()):
            return None
        if self.sees("[!x]"):
            return self.explosion()
        word = self.take(r"[kd][hl]|[kd](?= *[\d(])")
        if word:
            amount = self.dice_number(parts, "a count") if self.sees(r"[\d(]") else None
            return Modifier("keep", self.place(start), word, "", amount)
        word = self.take("r[or]?|cs")
        if word:
            return self.with_condition("count" if word == "cs" else "reroll", start, word, parts)
        word = self.take(f"min|max|{_FOREIGN}")
        if word:
            value = self.dice_number(parts, "a value")
            return Modifier("clamp" if word in ("min", "max") else "foreign", self.place(start), word, "", value)
        return None

    def with_condition(self, kind: str, start: int, word: str, parts: list[Form]) -> Modifier:
        sign = self.take(r"[<>]=?|==?")
        face = self.dice_number(parts, "a face") if sign or self.sees(r"[\d(]") else None
        return Modifier(kind, self.place(start), word, sign, face)

    def explosion(self) -> Modifier | None:
        """Its condition is never a bracket or a name: those make a comparison."""
        start = self.next_at()
        if start > self.at and self.sees("!=") and not self.sees(r"!=+ *-? *\d"):
            return None
        before_keyword = self.take(rf"!!?(?= *(?:{'|'.join(KEYWORDS)})\b)")
        word = before_keyword or self.take("(?:!!p?|!p|!|x)o?")
        sign = self.take(r"(?:[<>]=?|==?)(?= *-? *\d)")
        face = self.number() if sign or self.sees(r"\d") else None
        return Modifier("explode", self.place(start), word, sign, face)
