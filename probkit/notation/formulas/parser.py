"""From text to forms.

This parser is written out by hand, since the same letters are a name, a keyword or a modifier according to where they
stand, and a line break ends a line only where the line could end.
"""

import re
from collections.abc import Callable

from probkit.base import limits
from probkit.base.readers import fold
from probkit.notation.formulas import slips
from probkit.notation.formulas.dice_parser import DIE, QUOTED, DiceParser
from probkit.notation.formulas.forms import Cursor, Form
from probkit.notation.formulas.text import KEYWORDS, Text, name_problem, read_text, reads_as_dice, rewrites

_SETTING = ("set", "when")
_NOTATION_LETTERS = re.compile(r"[-+*(){},.:<>=!%\s\dabcdfhiklmnoprswx]*")


def parsed(typed: str, test: bool) -> Form:
    """The lines of a formula. In a ``test``, = always compares."""
    text, checked = read_text(typed), False
    if _NOTATION_LETTERS.fullmatch(text.plain) and re.search(r"[dw]\s*[\d%f{]", text.plain):
        from probkit.notation.parser import is_notation, parse

        if checked := is_notation(typed):  # then spaces and line breaks mean nothing
            parse(typed)
            letters = [pair for pair in zip(text.plain, text.columns, strict=True) if not pair[0].isspace()]
            text = Text(typed, "".join(letter for letter, _ in letters), tuple(column for _, column in letters))
    parser = _Parser(text, test, checked)
    lines = parser.lines()
    if parser.cursor.next_at(over_lines=True) < len(text.plain):
        raise parser.cursor.stuck("an operator, or the end of the line", over_lines=True)
    return Form("lines", text.place(0, len(text.plain)), lines)


class _Parser:
    def __init__(self, text: Text, test: bool, checked: bool) -> None:
        self.cursor, self.test, self.checked = Cursor(text), test, checked
        self.depth = 0

    def form(self, kind: str, start: int, parts: tuple[Form, ...] | list[Form] = (), value: object = None) -> Form:
        return Form(kind, self.cursor.place(start), tuple(parts), value)

    def nested(self, read: Callable[[], Form]) -> Form:
        self.depth += 1
        limits.NESTING.check(self.depth - 1, "Give some of the parts a name, each on a line of its own.")
        form = read()
        self.depth -= 1
        return form

    def lines(self) -> tuple[Form, ...]:
        cursor, lines = self.cursor, list[Form]()
        while True:
            while cursor.take(";", over_lines=True):
                pass
            if cursor.sees(r"\)|\Z", over_lines=True):
                return tuple(lines)
            lines.append(self.line())
            if len(lines) > 1:
                slips.refuse_block(*lines[-2:])
            if not cursor.sees(r"[;\n)]|\Z"):
                raise cursor.stuck("an operator, or the end of the line")

    def line(self) -> Form:
        cursor = self.cursor
        start, word = cursor.skip(over_lines=True), cursor.word()
        after = cursor.text.plain[start + len(word) :]
        if word and not word[0].isdigit() and not self.test:
            sets = re.match(r" *=(?!=)", after)
            if sets and not (reads_as_dice(word) and (self.checked or self._compares_dice(sets.end() + len(word)))):
                name = self.name()
                cursor.take("=")
                value = self.nested(self.expression)
                slips.refuse_two_settings(value)
                return self.form("set", start, [value], name)
            if step := re.match(r" *([-+*])=", after):
                raise cursor.place(start).error(f"write it out, as in {word} = {word} {step[1]} 1.")
            if word not in KEYWORDS and re.match(r" *\((?:[^\W\d][^-+*/(){}<>=;]*|\s*)\) *=(?!=)", after):
                definition = self.definition(start)
                if definition:
                    return definition
        if word == "if":
            return self.choice(self.line)
        return self.expression()

    def _compares_dice(self, after: int) -> bool:
        """Whether a line such as ``d6 = 6`` is the last, and so a test and no attempt at a name."""
        rest = self.cursor.text.plain[self.cursor.at + after :]
        return self.depth > 0 or not re.search(r"[;\n]\s*[^\s#;]", rest)

    def name(self) -> str:
        cursor = self.cursor
        start, word = cursor.skip(over_lines=True), cursor.word()
        if not word:
            raise cursor.stuck("a name")
        cursor.at += len(word)
        if problem := name_problem(cursor.place(start).typed):
            raise cursor.place(start).error(problem)
        return cursor.place(start).typed

    def definition(self, start: int) -> Form | None:
        """``count(p) = 2`` as a last line compares, and so does ``d(n) = 2``."""
        cursor, word = self.cursor, self.cursor.word()
        if word in ("d", "w") or (name_problem(word) and self._compares_dice(0)):
            return None
        name, names = self.name(), list[str]()
        cursor.take(r"\(")
        while not cursor.take(r"\)", over_lines=True):
            if names:
                cursor.expect(",", "a comma, or a closing )")
            names.append(self.name())
        if len(set(map(fold, names))) < len(names):
            raise cursor.place(start).error("give each argument a name of its own.")
        cursor.take("=")
        body = self.nested(self.expression)
        return self.form("define", start, [body], (name, tuple(names)))

    def choice(self, branch: Callable[[], Form]) -> Form:
        cursor, parts = self.cursor, []
        start = cursor.skip(over_lines=True)
        while cursor.take_word("if"):
            parts.append(self.nested(self.expression))
            if not cursor.take_word("then"):
                raise cursor.stuck("then", over_lines=True)
            parts.append(self.nested(branch))
            if not cursor.take_word("else"):
                break
        else:
            parts.append(self.nested(branch))
        results = [*parts[1::2], *parts[len(parts) // 2 * 2 :]]
        sets = results[0].kind in _SETTING
        for result in results:
            if result.kind == "define" or (result.kind in _SETTING) != sets:
                raise result.place.error("either every branch sets a name, or every branch gives a value.")
        if not sets and len(parts) % 2 == 0:
            if results[-1].kind == "bracket" and any(line.kind in _SETTING for line in results[-1].parts[-1:]):
                raise results[-1].place.error("names set in brackets stay inside. Write one if … then line for each.")
            slips.refuse_comparing_branch(results[-1], self.test)
            raise cursor.stuck("else, and the value where the test fails", over_lines=True)
        form = self.form("when" if sets else "if", start, parts)
        slips.refuse_stray_else(form)
        return form

    def expression(self) -> Form:
        """Tests joined by and, joined by or."""
        start, options = self.cursor.skip(over_lines=True), list[Form]()
        while not options or self.cursor.take_word("or"):
            first, needs = self.cursor.skip(over_lines=True), [self.comparison()]
            while self.cursor.take_word("and"):
                needs.append(self.comparison())
            options.append(self.form("and", first, needs) if len(needs) > 1 else needs[0])
        return self.form("or", start, options) if len(options) > 1 else options[0]

    def comparison(self) -> Form:
        cursor = self.cursor
        start = cursor.skip(over_lines=True)
        if cursor.take_word("not"):
            return self.form("not", start, [self.nested(self.comparison)])
        left = self.sum()
        if not (sign := cursor.take(r"[<>!=] *=|[<>=]", over_lines=True).replace(" ", "")):
            return left
        return self.form("compare", start, [left, self.sum()], "==" if sign == "=" else sign)

    def sum(self) -> Form:
        cursor, terms, signs = self.cursor, list[Form](), []
        start = cursor.skip(over_lines=True)
        while not terms or (sign := cursor.take("[-+]", over_lines=True)):
            signs += [sign] if terms else []
            first, factors, marks = cursor.skip(over_lines=True), [self.signed()], []
            while mark := cursor.take(r"\*|//?", over_lines=True):
                marks.append(mark)
                factors.append(self.signed())
            terms.append(self.form("product", first, factors, tuple(marks)) if marks else factors[0])
        return self.form("sum", start, terms, tuple(signs)) if signs else terms[0]

    def signed(self) -> Form:
        start = self.cursor.skip(over_lines=True)
        negative = self.cursor.take(r"[-+ \n]+").count("-") % 2
        atom = self.atom()
        return self.form("minus", start, [atom]) if negative else atom

    def atom(self) -> Form:
        cursor = self.cursor
        start, word = cursor.skip(over_lines=True), cursor.word()
        if cursor.sees(r"[\d(]"):
            count = self.bracket() if cursor.sees(r"\(") else self.form("number", start, (), cursor.number())
            if not cursor.sees(DIE):
                return count
            self._refuse_drop(count)
            return DiceParser(cursor, self.bracket, start).dice(count, self.checked)
        if cursor.sees(DIE) and (self.checked or word in ("d", "w") or reads_as_dice(word) or _takes_bracket(word)):
            return DiceParser(cursor, self.bracket, start).dice(self.form("number", start, (), 1), self.checked)
        if cursor.take(r"\{"):
            return DiceParser(cursor, self.bracket, start).group(self.listed(r"\}", "}"))
        if quoted := cursor.take(QUOTED):
            return self.form("quoted", start, (), quoted)
        if word == "if":
            return self.choice(self.expression)
        if word in ("true", "false"):
            cursor.at += len(word)
            return self.form("truth", start, (), word == "true")
        if not word or word in KEYWORDS:
            raise cursor.stuck("a number, dice or a name")
        cursor.at += len(word)
        name = fold(cursor.place(start).typed)
        if not cursor.take(r"\("):
            return self.form("name", start, (), name)
        return self.form("call", start, [] if cursor.take(r"\)", over_lines=True) else self.listed(r"\)", ")"), name)

    def _refuse_drop(self, count: Form) -> None:
        """``(4d6)d1`` drops a die in some tools."""
        inside = re.fullmatch(r"\((\d+)[dw][^()]*\)", count.place.typed.lower().replace(" ", ""))
        if inside and (sides := self.cursor.sees(r"d(\d{1,9})(?!\d)")) and int(sides[1]) < int(inside[1]):
            dice = count.place.typed
            offers = {f"{dice[1:-1]}dl{sides[1]}": "drop the lowest", f"{dice}d({sides[1]})": "roll that many dice"}
            raise count.place.error(f"d{sides[1]} could drop dice, or be a die." + rewrites(offers))

    def listed(self, closing: str, shown: str) -> list[Form]:
        items = [self.nested(self.expression)]
        while self.cursor.take(",", over_lines=True):
            items.append(self.nested(self.expression))
        self.cursor.expect(closing, f"a comma, or a closing {shown}")
        return items

    def bracket(self) -> Form:
        cursor = self.cursor
        start = cursor.skip()
        cursor.take(r"\(")
        self.depth += 1
        limits.NESTING.check(self.depth - 1, "Use fewer brackets.")
        lines = self.lines()
        self.depth -= 1
        if not lines:
            raise cursor.stuck("a number, dice or a name", over_lines=True)
        cursor.expect(r"\)", "a closing )")
        return self.form("bracket", start, lines)


def _takes_bracket(word: str) -> bool:
    """Whether it is dice whose last modifier has its number still to come, as in ``d6min(n)``."""
    return re.search(r"(?:[kd]|min|max)$", word) is not None and len(word) > 2 and reads_as_dice(word + "1")
