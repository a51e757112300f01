// Draws the tree of model/form.py with the browser's own controls, and reports each action by its node's id.
const TYPING_PAUSE = 700; // milliseconds after a keystroke before a value is sent

const Control = {
  name: "Control",
  props: ["node", "edits"],
  inject: ["form"],
  data() {
    return { value: this.node.value, kind: this.node.kind, typing: false, name: "", newName: null };
  },
  computed: {
    // What the server says, unless it would overwrite what is being typed.
    settled() {
      return JSON.stringify([this.node.value, this.node.kind, this.edits]);
    },
    wide() {
      const long = this.kind === "text" && String(this.node.value).length > 16;
      return long || ["lines", "several"].includes(this.kind) || (this.kind === "numbers" && this.value.length > 3);
    },
    bad() {
      return this.node.mistakes.some(([, warning]) => !warning);
    },
  },
  watch: {
    settled() {
      if (!this.typing) Object.assign(this, { value: this.node.value, kind: this.node.kind });
    },
  },
  unmounted() {
    clearTimeout(this.pause);
  },
  methods: {
    act(action, value, typing = false) {
      this.form.$emit("act", { id: this.node.id, action, value, typing, seen: [this.node.label, ...(this.node.place ?? [])] });
    },
    // The second click of a double click would hit whatever has moved under the pointer.
    clicked(event, action, value) {
      if (event.detail < 2) this.act(action, value);
    },
    // Up and Down step a whole number. The browser's number box would drop what else is typed, such as 3d6.
    step(event, by) {
      if (!/^\s*[+-]?\d+\s*$/.test(event.target.value)) return;
      event.preventDefault();
      const [least, most] = this.node.span ?? [-Infinity, Infinity];
      event.target.value = Math.min(Math.max(Number(event.target.value) + by, least), most);
      for (const kind of ["input", "change"]) event.target.dispatchEvent(new Event(kind));
    },
    async startRenaming() {
      this.newName = this.node.key;
      await this.$nextTick();
      this.$refs.newName.focus();
      this.$refs.newName.select();
    },
    rename() {
      const name = this.newName?.trim();
      this.newName = null;
      if (name && name !== this.node.key) this.act("rename", name);
    },
    typed(event, value = event.target.value) {
      Object.assign(this, { value, typing: true });
      clearTimeout(this.pause);
      // A name is sent only when it is whole: half of it may be someone else's.
      if (event.target.value.trim() && !this.node.is_name) this.pause = setTimeout(() => this.act("set", value, true), TYPING_PAUSE);
    },
    done() {
      clearTimeout(this.pause);
      if (this.typing) this.act("set", this.value, true);
      this.typing = false;
    },
    chosen(value) {
      this.value = value;
      this.act("set", value);
    },
    ticked(choice, on) {
      this.chosen(this.node.choices.filter((one) => (one === choice ? on : this.value.includes(one))));
    },
    named() {
      if (this.name.trim()) this.act("add", this.name);
      else this.$el.querySelector("input").focus();
      this.name = "";
    },
  },
  template: `
    <div :class="['node', kind, {wide, bad, stated: node.stated, open: node.open}]" :data-id="node.id">
      <button v-if="kind === 'add'" type="button" class="plus" @click="clicked($event, 'add')">+ {{ node.label }}</button>
      <div v-else-if="kind === 'add_named'" class="line">
        <input v-model="name" :placeholder="node.label" :aria-label="node.label" :list="'for-' + node.id" @keydown.enter="named">
        <button type="button" class="plus" @click="named">+ {{ form.words.add }}</button>
      </div>
      <div v-else-if="kind === 'add_picked'" class="line">
        <select :aria-label="node.label" @change="act('add', $event.target.value); $event.target.value = ''">
          <option value="">+ {{ node.label }}</option>
          <option v-for="choice in node.choices" :key="choice" :value="choice">{{ choice }}</option>
        </select>
      </div>
      <div v-else class="line" @mousemove="form.hint = node.hint" @focusin="form.hint = node.hint">
        <input v-if="newName !== null" ref="newName" v-model="newName" class="new-name" :aria-label="form.words.rename" spellcheck="false"
          @keydown.enter="rename" @keydown.esc="newName = null" @blur="rename">
        <button v-else-if="['group', 'data'].includes(kind)" type="button" class="head" :aria-expanded="kind === 'group' ? node.open : null"
          @click="act(kind === 'group' ? 'toggle' : 'open')">
          <i class="material-icons" aria-hidden="true">{{ kind === "data" ? "grid_on" : node.open ? "expand_more" : "chevron_right" }}</i>
          <span class="name">{{ node.label }}</span><span v-if="!node.open" class="summary">{{ node.value }}</span>
        </button>
        <template v-else>
          <label :for="'in-' + node.id">{{ node.label }}</label>
          <select v-if="kind === 'select'" :id="'in-' + node.id" :value="value" @change="chosen($event.target.value)">
            <option v-for="choice in node.choices" :key="choice" :value="choice">{{ node.labels[choice] || choice || "–" }}</option>
          </select>
          <span v-else-if="kind === 'flag'" class="boxes">
            <input type="checkbox" :id="'in-' + node.id" :checked="value" @change="chosen($event.target.checked)">
          </span>
          <span v-else-if="kind === 'several'" class="boxes" role="group" :aria-label="node.label">
            <label v-for="choice in node.choices" :key="choice">
              <input type="checkbox" :checked="value.includes(choice)" @change="ticked(choice, $event.target.checked)"> {{ node.labels[choice] || choice }}
            </label>
          </span>
          <span v-else-if="['numbers', 'range'].includes(kind)" class="boxes">
            <input v-for="(number, at) in value" :id="at ? null : 'in-' + node.id" :value="number" :aria-label="node.label + ' ' + (at + 1)"
              @input="typed($event, value.with(at, $event.target.value))" @change="done" @blur="done"
              @keydown.up="step($event, 1)" @keydown.down="step($event, -1)">
          </span>
          <textarea v-else-if="kind === 'lines'" :id="'in-' + node.id" :value="value" spellcheck="false" :rows="value.split('\\n').length"
            :aria-invalid="bad" @input="typed" @change="done" @blur="done"></textarea>
          <input v-else :id="'in-' + node.id" :value="value" :list="node.choices.length ? 'for-' + node.id : null" spellcheck="false"
            autocomplete="off" :aria-invalid="bad" @input="typed" @change="done" @blur="done"
            @keydown.up="step($event, 1)" @keydown.down="step($event, -1)">
        </template>
        <template v-if="node.place">
          <button v-for="[way, to] in [['up', node.place[0] - 1], ['down', node.place[0] + 1]]" :key="way" type="button" class="tool"
            :disabled="to < 0 || to >= node.place[1]" :title="form.words[way]" :aria-label="form.words[way] + ': ' + node.label"
            @click="clicked($event, 'move', to)"><i class="material-icons" aria-hidden="true">arrow_{{ way }}ward</i></button>
        </template>
        <button v-if="node.key" type="button" class="tool" :title="form.words.rename" :aria-label="form.words.rename + ': ' + node.label"
          @click="startRenaming"><i class="material-icons" aria-hidden="true">edit</i></button>
        <button v-if="node.removal" type="button" class="tool" :title="form.words[node.removal]"
          :aria-label="form.words[node.removal] + ': ' + node.label" @click="clicked($event, 'remove')">
          <i class="material-icons" aria-hidden="true">{{ node.removal === "reset" ? "restart_alt" : "close" }}</i>
        </button>
        <span v-else-if="kind !== 'group'" class="tool"></span>
      </div>
      <datalist v-if="['text', 'add_named'].includes(node.kind) && node.choices.length" :id="'for-' + node.id">
        <option v-for="choice in node.choices" :value="choice"></option>
      </datalist>
      <div v-for="[message, warning] in node.mistakes" :class="warning ? 'warning' : 'refusal'">{{ message }}</div>
      <div v-if="node.open" class="children">
        <Control v-for="child in node.children" :key="child.id" :node="child" :edits="edits" />
      </div>
    </div>`,
};

export default {
  components: { Control },
  props: { packed: String, words: Object, intro: String, locked: Boolean, edits: Number },
  emits: ["act"],
  provide() {
    return { form: this };
  },
  data: () => ({ hint: "" }),
  computed: {
    nodes() {
      return JSON.parse(this.packed ?? "[]");
    },
  },
  methods: {
    // Scroll to a node, and give the keyboard to the first of its parts that fits the selector.
    async reveal(id, selector) {
      await this.$nextTick();
      const node = [...this.$el.querySelectorAll(".node")].find((one) => one.dataset.id === id);
      node?.scrollIntoView({ block: selector.includes("input") && !node.matches(".open") ? "center" : "nearest" });
      const first = selector && (node?.querySelector(selector) ?? node?.querySelector("button"));
      first?.focus?.();
      first?.select?.();
    },
  },
  template: `
    <div class="controls">
      <div class="tree"><fieldset :disabled="locked">
        <Control v-for="node in nodes" :key="node.id" :node="node" :edits="edits" />
      </fieldset></div>
      <div class="hint">{{ hint || intro }}</div>
    </div>`,
};
