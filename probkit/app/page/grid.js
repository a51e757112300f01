// A table of figures, each with its change since the rules were pinned. Long ones are drawn a part at a time.
const ROWS_AT_A_TIME = 60;

export default {
  props: { packed: String, keys: Number, more: String, note: String, hint: String, pickable: Boolean },
  emits: ["pick"],
  data: () => ({ most: ROWS_AT_A_TIME }),
  computed: {
    cells() {
      return JSON.parse(this.packed ?? "null");
    },
  },
  methods: {
    showMore() {
      this.most += 4 * ROWS_AT_A_TIME;
    },
    picks(column) {
      return this.pickable && column >= this.keys && this.cells.numeric[column];
    },
  },
  template: `
    <div class="grid">
      <div v-if="cells" class="scroller" tabindex="0">
        <table>
          <thead><tr><th v-for="(name, at) in cells.header" scope="col" :class="{number: cells.numeric[at]}">{{ name }}</th></tr></thead>
          <tbody>
            <tr v-for="(row, line) in cells.rows.slice(0, most)">
              <td v-for="(text, at) in row" :class="{number: cells.numeric[at], key: at < keys, short: text.length < 18, picks: picks(at)}"
                :title="picks(at) ? hint : null" @dblclick="picks(at) && $emit('pick', line, at)">{{ text }}<small
                v-if="cells.changes[line]?.[at]" :class="cells.changes[line][at][0] === '+' ? 'rise' : 'fall'">{{ cells.changes[line][at] }}</small></td>
            </tr>
          </tbody>
        </table>
      </div>
      <button v-if="cells && cells.rows.length > most" type="button" class="plus" @click="showMore">{{ more }}</button>
      <div v-if="note" class="note">{{ note }}</div>
    </div>`,
};
