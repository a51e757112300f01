// A data table that edits like a spreadsheet, on the AG Grid that NiceGUI ships. Column 0 holds the rows' names.
// A typed cell shows at once. The server's rows replace those on the page only once it has heard of every edit.
export default {
  props: { packed: String, heard: Number, words: Object, locked: Boolean, shown: Boolean },
  emits: ["act"],
  data() {
    return { sent: this.heard, at: { row: null, field: null } };
  },
  watch: { packed: "draw", heard: "draw", shown: "showOrHide" },
  mounted() {
    this.showOrHide();
  },
  beforeUnmount() {
    this.close();
  },
  methods: {
    // There is a grid only while it is on show. Its code is large, and a hidden one measures itself anew in every frame.
    showOrHide() {
      if (this.shown) this.opening = this.open();
      else this.close();
    },
    async open() {
      const { AllCommunityModule, createGrid, themeBalham } = await import("nicegui-aggrid");
      if (!this.shown || this.api || !this.$refs.grid) return;
      const options = {
        theme: themeBalham.withParams({ fontFamily: "inherit", fontSize: 12.5, columnBorder: true }),
        defaultColDef: { editable: () => !this.locked, sortable: false, cellDataType: false, minWidth: 56 },
        getRowId: ({ data }) => data.id,
        animateRows: false,
        enterNavigatesVerticallyAfterEdit: true,
        stopEditingWhenCellsLoseFocus: true,
        suppressDragLeaveHidesColumns: true,
        onCellFocused: () => (this.at = this.focused() ?? this.at),
        onCellValueChanged: (event) => this.changed(event),
        onCellEditingStopped: () => setTimeout(this.draw),
        onColumnMoved: (event) => event.finished && event.source === "uiColumnMoved" && this.moved(),
      };
      this.api = createGrid(this.$refs.grid, options, { modules: [AllCommunityModule] });
      this.draw();
    },
    close() {
      this.api?.destroy();
      this.api = null;
      this.table = null;
    },
    // The grid tells of a newly focused cell only later, so it is asked.
    act(action, value, at = this.focused() ?? this.at) {
      this.sent += 1;
      this.$emit("act", { action, value, ...at });
    },
    place(data, column) {
      return { row: data?.name ?? null, field: this.table.fields[column.getColId() - 1] ?? null };
    },
    focused() {
      const cell = this.api?.getFocusedCell();
      return cell && this.place(this.api.getDisplayedRowAtIndex(cell.rowIndex)?.data, cell.column);
    },
    changed({ data, column, newValue }) {
      const at = this.place(data, column);
      this.act("type", newValue ?? "", at);
      if (at.field === null && newValue) data.name = newValue.trim();
    },
    moved() {
      this.act("order", this.api.getAllGridColumns().slice(1).map((column) => this.place(null, column).field));
    },
    pasted(event) {
      const text = event.clipboardData.getData("text/plain");
      const isBlock = /\t|\n./.test(text);
      if (this.locked || !text || (this.api.getEditingCells().length && !isBlock)) return;
      event.preventDefault();
      this.api.stopEditing(true);
      this.act("paste", text);
    },
    copied(event) {
      const cell = this.api.getFocusedCell();
      if (!cell || this.api.getEditingCells().length) return;
      event.clipboardData.setData("text/plain", this.api.getDisplayedRowAtIndex(cell.rowIndex).data[cell.column.getColId()] ?? "");
      event.preventDefault();
    },
    draw() {
      if (!this.api || !this.packed || this.heard < this.sent || this.api.getEditingCells().length) return;
      this.sent = this.heard;
      const before = this.table;
      this.table = JSON.parse(this.packed);
      const { fields, rows, defaults } = this.table;
      if (JSON.stringify([fields, defaults]) !== JSON.stringify([before?.fields, before?.defaults])) {
        this.api.setGridOption("columnDefs", []); // or they would keep their old order and widths
        this.api.setGridOption("columnDefs", [this.words.name, ...fields].map((name, at) => this.column(name, at)));
      }
      const data = [...rows, []].map((cells, at) => ({ ...cells, id: String(at), name: cells[0] }));
      this.api.setGridOption("rowData", data);
      this.at = this.focused() ?? { row: null, field: null };
    },
    column(headerName, at) {
      const letters = Math.max(headerName.length, ...this.table.rows.slice(0, 50).map((cells) => cells[at].length));
      const usual = ({ data }) => (at ? (data.name ? this.table.defaults[at] : "") : this.words.new_row);
      return {
        headerName,
        field: String(at),
        width: Math.min(Math.max(26 + 8 * letters, at ? 0 : 110), 220),
        pinned: !at,
        lockPosition: !at,
        lockPinned: true,
        valueFormatter: (cell) => cell.value || usual(cell),
        cellClassRules: { usual: ({ value }) => !value },
      };
    },
    // Put the keyboard on a cell, by the names of its row and field.
    async show(row, field) {
      await this.$nextTick();
      await this.opening;
      const line = Math.max(this.table?.rows.findIndex(([name]) => name === row) ?? 0, 0);
      const column = String((this.table?.fields.indexOf(field) ?? -1) + 1);
      this.api?.ensureIndexVisible(line);
      this.api?.ensureColumnVisible(column);
      this.api?.setFocusedCell(line, column);
    },
  },
  template: `
    <div class="data-grid">
      <fieldset class="actions" :disabled="locked">
        <button v-for="[action, icon, needs] in [['add_row', 'add'], ['add_field', 'add'], ['sort', 'swap_vert'],
            ['rename_field', 'edit', 'field'], ['remove_row', 'close', 'row'], ['remove_field', 'close', 'field']]"
          type="button" class="button" :data-icon="icon" :disabled="needs && at[needs] === null"
          @click="$event.detail < 2 && act(action)">{{ words[action] }}</button>
      </fieldset>
      <div ref="grid" class="cells" @paste="pasted" @copy="copied"></div>
    </div>`,
};
