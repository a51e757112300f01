"""Reading dice and their modifiers inside a formula, where brackets may stand for any number."""

import re
from collections.abc import Callable

from probkit.base import limits
from probkit.base.errors import InputError, LimitError
from probkit.base.readers import fold
from probkit.notation.formulas.forms import Cursor, Form
from probkit.notation.formulas.lots import Hole, Keep, Lot, Run, Slot, Test, Written, moved_here
from probkit.notation.formulas.text import KEYWORDS, MODIFIER_LETTERS, rewrites

QUOTED = r""""[^"\n]*"|'[^'\n]*'"""
DIE = r"[dw](?: *[\d%({]|f)"
_SPACED_CONDITION = r" *(?:(?:[<>]=?|==?) *-? *\d+|\d+)"
_EXPLOSION = rf"(?:!!p?|!p|!|x)o?(?:{_SPACED_CONDITION})?"
_LETTERS = re.compile(rf"{MODIFIER_LETTERS}*(?:[kd]|min|max)?")
_KEEP_WORDS = {"k": "kh", "d": "dl"}


def quoted_words(quoted: str) -> tuple[str, ...]:
    return tuple(sorted(fold(word) for word in quoted[1:-1].replace(",", " ").split()))


class DiceParser:
    """For one lot of dice, or the modifiers of one group. ``bracket`` reads a bracket of the formula."""

    def __init__(self, cursor: Cursor, bracket: Callable[[], Form], start: int) -> None:
        self.cursor, self.bracket, self.start = cursor, bracket, start
        self.holes: list[Form] = []
        self.modifiers: list[Written] = []
        self.keeps: list[Keep] = []
        self.tests: list[Test] = []

    def dice(self, count: Form, checked: bool) -> Form:
        """From the letter d on. ``checked`` text has been through the checks of plain notation already."""
        cursor = self.cursor
        cursor.take("[dw]")
        runs = self._faces()
        self._modifiers()
        lot = Lot(cursor.place(self.start), runs, tuple(self.modifiers), tuple(self.keeps))
        if lot.words and any(modifier.kind != "KEEP" for modifier in self.modifiers):
            raise lot.place.error("dice with words can only be kept or dropped. Use count(...) or only(...) on them.")
        if not checked:
            self._check(lot, count)
        if any(own.kind in ("REROLL", "COUNT") and len(own.pieces) % 3 for own in self.modifiers):
            raise lot.place.error("say which faces are rerolled or counted, as in ro1 or cs>=8.")
        return Form("dice", lot.place, (count, *self.holes), lot)

    def group(self, members: list[Form]) -> Form:
        self._modifiers()
        place = self.cursor.place(self.start)
        kinds = [modifier.kind for modifier in self.modifiers]
        if set(kinds) - {"KEEP", "COUNT"} or "COUNT" in kinds[:-1]:
            raise place.error("after braces come keeps, then one count. Put the rest inside, as in {d8!, d6!}kh1.")
        if len(members) == 1 and kinds:
            raise place.error("braces with one member are unclear. For a pool's best dice, write highest(pool, 3).")
        if "COUNT" in kinds and (not self.tests or any(test.sign in ("<", ">") for test in self.tests)):
            raise place.error("say what counts with =, >= or <=, as in cs>=8f1.")
        return Form("group", place, tuple(members), (tuple(self.keeps), tuple(self.tests)))

    def _check(self, lot: Lot, count: Form) -> None:
        """Dice that are plain notation get its refusals and warnings."""
        text = self.cursor.text.plain[self.start : self.cursor.at].replace(" ", "")
        if count.kind != "number":  # only the die can be checked, and only d66 needs it
            die = re.match(r" *([dw]) *(666?)(?!\d)", self.cursor.text.plain[count.place.end :])
            text = die[1] + die[2] if die else ""
        if not re.fullmatch(r"[^(\"'\n#]+", text) or re.search(r"[{,]:", text):
            return
        if re.fullmatch(r"\d*[dw](?!0|66)\d{1,5}", text):  # nothing to say of these
            return
        from probkit.notation.parser import parse

        try:
            parse(text)
        except LimitError:
            raise
        except InputError as error:
            raise moved_here(error, lot.place) from None

    def _slot(self, what: str) -> Slot:
        if self.cursor.sees(r"\("):
            self.holes.append(self.bracket())
            return Hole(len(self.holes) - 1)
        if not self.cursor.sees(r"-? *\d"):
            raise self.cursor.stuck(f"{what}: a number, or a name in brackets such as (n)")
        return self.cursor.number()

    def _faces(self) -> tuple[Run, ...]:
        cursor = self.cursor
        if special := cursor.take("[%f]"):
            return (Run(1, 100) if special == "%" else Run(-1, 1),)
        if not cursor.take(r"\{"):
            return (Run(1, self._slot("the number of sides")),)
        runs = [self._run()]
        while cursor.take(",", over_lines=True):
            runs.append(self._run())
        cursor.expect(r"\}", "a comma, or a closing }")
        return tuple(runs)

    def _run(self) -> Run:
        cursor = self.cursor
        start = cursor.skip(over_lines=True)
        first: Slot = 0
        last: Slot = 0
        if cursor.sees(r"[-\d(]"):
            first = last = self._slot("a face")
            if cursor.take(r"\.\."):
                last = self._slot("the last face")
        words = quoted_words(cursor.take(QUOTED))
        copies = self._slot("the number of copies") if cursor.take(":") else 1
        if cursor.at == start:
            raise cursor.stuck('a face, such as 3, 1..6, "hit" or 0:2')
        if isinstance(first, int) and isinstance(last, int) and first > last:
            raise cursor.place(start).error(f"this range runs backwards. Write {last}..{first}.")
        if isinstance(copies, int) and copies < 1:
            raise cursor.place(start).error("a face needs at least one copy. Leave it out.")
        return Run(first, last, words, copies)

    def _modifiers(self) -> None:
        cursor = self.cursor
        while (word := cursor.word()) not in KEYWORDS and len(word) < 100 and _LETTERS.fullmatch(word):
            if cursor.sees("[!x]"):
                if not self._explosion():
                    return
            elif letters := cursor.take(r"[kd][hl]|[kd](?= *[\d(])"):
                self.keeps.append(Keep(_KEEP_WORDS.get(letters, letters), self._keep_count()))
                self.modifiers.append(Written("KEEP", (self.keeps[-1].word,)))
            elif letters := cursor.take(r"r[or]?"):
                self.modifiers.append(Written("REROLL", (letters, *self._condition())))
            elif letters := cursor.take("min|max"):
                self.modifiers.append(Written("CLAMP", (letters, self._piece(self._slot("a value")))))
            elif cursor.take("cs"):
                pieces = ["cs", *self._condition(self.tests)]
                if cursor.word() not in KEYWORDS and (letters := cursor.take("d?f")):
                    pieces += [letters, *self._condition(self.tests, needed=True)]
                self.modifiers.append(Written("COUNT", tuple(pieces)))
            else:
                return

    def _explosion(self) -> bool:
        """Read an explosion, unless the ! begins a comparison."""
        cursor = self.cursor
        if cursor.sees("!="):
            is_face = cursor.sees(r"!=+ *-? *\d")
            if cursor.next_at() > cursor.at and not is_face:
                return False
            dice = cursor.place(self.start).typed
            offers = {f"({dice}) != …": "the total is not equal", f"({dice}!) == …": "explode, then compare"}
            raise cursor.place(cursor.next_at()).error("!= could mean 'is not', or 'explode on'." + rewrites(offers))
        mark = cursor.sees("!!|!")
        before = cursor.at
        if mark:
            cursor.at = mark.end()
        keyword_follows = mark is not None and cursor.word() in KEYWORDS
        cursor.at = before
        text = cursor.take("!!|!" if keyword_follows else _EXPLOSION).replace(" ", "")
        for number in re.findall(r"\d+", text):
            limits.VALUE.check(float(number), "Use smaller numbers.")
        self.modifiers.append(Written("EXPLODE", (text,)))
        return True

    def _keep_count(self) -> Form:
        cursor, start = self.cursor, self.cursor.next_at()
        if cursor.sees(r"\("):
            return self.bracket()
        count = cursor.number() if cursor.sees(r"\d") else 1
        return Form("number", cursor.place(start), (), count)

    @staticmethod
    def _piece(slot: Slot) -> str | Hole:
        return slot if isinstance(slot, Hole) else str(slot)

    def _condition(self, tests: list[Test] | None = None, needed: bool = False) -> tuple[str | Hole, ...]:
        cursor = self.cursor
        sign = cursor.take(r"[<>]=?|==?")
        if not sign and not needed and not cursor.sees(r"[\d(]"):
            return ()
        start, slot = cursor.next_at(), self._slot("a face")
        sign = sign if sign.strip("=") else "="
        if tests is not None:
            target = self.holes[-1] if isinstance(slot, Hole) else Form("number", cursor.place(start), (), slot)
            tests.append(Test("==" if sign == "=" else sign, target))
        return sign, self._piece(slot)
