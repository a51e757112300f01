"""The study's data tables, each as a grid that edits like a spreadsheet."""

from collections import Counter
from pathlib import PurePath
from typing import Any

import nicegui.elements.aggrid  # noqa: F401  # makes AG Grid known to the page, for data.js
from nicegui import events, ui

from probkit.app.model.data_tables import DataGrid, Filled, block_in, data_tables
from probkit.app.model.form import games_by_interest, node_id
from probkit.app.model.reading import Path
from probkit.app.model.renaming import renamed
from probkit.app.model.wording import spoken
from probkit.app.page.session import Session
from probkit.app.page.widgets import (
    Uploader,
    ask_text,
    box,
    button,
    choice,
    marked,
    packed,
    refusals_told,
    tell,
    tell_of_import,
)
from probkit.base import limits
from probkit.base.errors import InputError, shown
from probkit.base.readers import fold
from probkit.study.importing import with_stat_sheet
from probkit.study.starter import starter_text
from probkit.study.stat_sheets import field_name
from probkit.study.syntax import value_in

_GRID_WORDS = ("add_row", "add_field", "sort", "rename_field", "remove_row", "remove_field", "new_row")
_FIRST_SHEET = b"name,health\nGoblin,7\n"


class _Cells(ui.element, component="data.js"):
    """Draws a ``DataGrid``, and reports what is done to it."""


class DataPane:
    def __init__(self, session: Session) -> None:
        self._session = session
        words = session.words
        self._tables: dict[str, Path] = {}
        self._drawn: tuple[object, ...] = ()
        self._heard = 0
        self.uploader = Uploader("sheet", limits.STAT_SHEET_BYTES, words, self._ask_where)
        with marked(box("data-pane", "section"), aria_label=words("app.data")):
            with box("options"):
                self._picker = choice(words("app.data_table"), {}, None, self._pick)
                button(words("app.new_data"), self.ask_for_a_table, "add")
                self.uploader.opens_from(button(words("app.upload_sheet"), None, "upload"))
                self._onward = button(words("app.to_encounters"), self._go_to_encounters, "arrow_forward")
            self._locked = ui.label(words("app.locked")).classes("warning")
            texts = {name: words(f"app.{name}") for name in _GRID_WORDS} | {"name": words("field.name")}
            self._cells = marked(_Cells(), words=texts, heard=0).on("act", self._act)
            ui.label(words("app.data_help")).classes("note")

    def refresh(self) -> None:
        session = self._session
        data = session.draft.checked.data
        self._locked.visible = data is None
        marked(self._cells, locked=data is None, heard=self._heard)
        if session.panes != "data" or data is None:
            self._show_cells(session.panes == "data" and bool(self._drawn))
            return
        self._tables = {node_id(path): path for path in data_tables(data)}
        if session.data_table not in self._tables.values():
            session.data_table = next(iter(self._tables.values()), ())
        has_one_game = len({path[1] for path in self._tables.values()}) == 1
        titles = {
            id: spoken(str(path[3])) if has_one_game else f"{path[1]} · {path[3]}" for id, path in self._tables.items()
        }
        if titles != self._picker.options or self._picker.value != (node_id(session.data_table) or None):
            self._picker.set_options(titles, value=node_id(session.data_table) or None)
        self._picker.visible = bool(titles)
        self._onward.visible = bool(titles)
        self._show_cells(bool(titles))
        shown_now = session.data_table, session.draft.checked.source
        if titles and shown_now != self._drawn:
            self._drawn = shown_now
            marked(self._cells, packed=packed(self._grid().for_page()))

    def _show_cells(self, is_shown: bool) -> None:
        self._cells.visible = is_shown
        marked(self._cells, shown=is_shown)

    def reveal(self, path: Path) -> None:
        """Put the keyboard on the row or cell at this path. One that ends at a game's data asks for a new table."""
        if len(path) == 3:
            self.ask_for_a_table()
        elif path[:4] == self._session.data_table:
            grid = self._grid()
            names = (
                next((name for name in known if fold(name) == step), None)
                for known, step in zip((grid.rows, grid.fields), path[4:], strict=False)
            )
            self._cells.run_method("show", *names)

    def ask_for_a_table(self) -> None:
        words = self._session.words

        def make(name: str) -> None:
            path = self._path_of(name)
            if value_in(self._session.draft.checked.data, path) is not None:
                raise InputError(f"there is a {shown(name)} already. Choose another name.")
            self._import(_FIRST_SHEET, name, path, quietly=True)

        ask_text(words("app.ask_table"), words("app.data_table"), "monsters", words, words("app.add"), make)

    def _go_to_encounters(self) -> None:
        self._session.reveal((*self._session.data_table[:2], "encounters"))

    def _ask_where(self, content: bytes, file_name: str) -> None:
        session = self._session
        words = session.words
        usual = field_name(PurePath(file_name).stem)

        def take(name: str) -> None:
            self._import(content, file_name, self._path_of(name))

        ask_text(
            words("app.ask_where", file=file_name), words("app.data_table"), usual, words, words("app.bring_in"), take
        )

    def _path_of(self, name: str) -> Path:
        """In the game that is named before a dot; or else in the one on show, or in a new one."""
        session = self._session
        game, _, table = name.rpartition(".")
        written = [one.name for one in games_by_interest(session.draft.good) if one.written]
        usual = session.data_table[1] if session.data_table else next(iter(written), "mine")
        return "games", fold(game or usual), "data", fold(table)

    def _import(self, content: bytes, file_name: str, path: Path, quietly: bool = False) -> None:
        session = self._session
        draft = session.draft
        is_untouched = draft.text == starter_text() and draft.home.on_disk is None  # its games are not the designer's
        imported = with_stat_sheet(content, file_name, "" if is_untouched else draft.text, f"{path[1]}.{path[3]}")
        if is_untouched:
            draft.start_over("")
        draft.change(imported.text)
        session.refresh()
        session.show(panes="data", data_table=path)
        kinds = Counter(kind for _, kind in {(one.character, one.change) for one in imported.changes})
        if not quietly:
            summary = session.words("app.imported_rows", added=kinds["added"], changed=kinds["updated"])
            tell_of_import(summary, imported.notes, session.words)

    def _pick(self, id: str | None) -> None:
        if id in self._tables and self._tables[id] != self._session.data_table:
            self._session.show(data_table=self._tables[id])

    def _grid(self) -> DataGrid:
        checked = self._session.draft.checked
        return DataGrid(checked.text, self._session.data_table, value_in(checked.data, self._session.data_table) or {})

    def _act(self, event: events.GenericEventArguments) -> None:
        self._heard += 1  # so that a refused edit is taken back on the page
        with refusals_told():
            if self._session.draft.checked.data is not None:
                self._edit(event.args["action"], event.args["row"], event.args["field"], event.args.get("value"))
        self._session.refresh()

    def _edit(self, action: str, row: str | None, field: str | None, value: Any) -> None:
        session = self._session
        words = session.words
        draft = session.draft
        grid = self._grid()

        def add_field(name: str) -> None:
            session.change(self._grid().with_field(name))

        def rename_field(name: str) -> None:
            session.change(renamed(draft.text, draft.games, (*grid.path, 0, fold(field)), field_name(name)))

        match action:
            case "type" if field:
                self._fill(grid.with_cells(row or "", field, [[value.strip()]]))
            case "type" if row in grid.rows:
                draft.change(renamed(draft.text, draft.games, (*grid.path, fold(row)), value))
            case "type" if value.strip():
                draft.change(grid.with_row(None, value))
            case "paste":
                self._paste(grid, row, field, value)
            case "add_row":
                session.change(grid.with_row(row))
                self._cells.run_method("show", list(self._grid().rows)[-1])
            case "add_field":
                ask_text(words("app.ask_field"), words("app.field"), "", words, words("app.add"), add_field)
            case "rename_field" if field:
                ask_text(
                    words("app.ask_field_name"), words("app.field"), field, words, words("app.rename"), rename_field
                )
            case "remove_row" if row:
                draft.change(grid.without_row(row))
            case "remove_field" if field:
                draft.change(grid.without_field(field))
            case "sort":
                draft.change(grid.sorted_by(field))
            case "order":
                draft.change(grid.with_fields_in_order(value))

    def _paste(self, grid: DataGrid, row: str | None, field: str | None, pasted: str) -> None:
        block = block_in(pasted)
        if len(block) > 1 and field_name(block[0][0]) in ("name", fold(self._session.words("field.name"))):
            self._import(pasted.encode(errors="replace"), self._session.words("app.pasted"), grid.path)
        else:
            self._fill(grid.with_cells(row or "", field, block) if field else grid.with_named_rows(block))

    def _fill(self, filled: Filled) -> None:
        self._session.draft.change(filled.text)
        if filled.notes:
            tell("\n".join(filled.notes[:5]), "warning")
