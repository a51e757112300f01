// Draws the tree of model/form.py with the browser's own controls, and reports each action by its node's id.
const TYPING_PAUSE = 700; // milliseconds after a keystroke before a value is sent

const Control = {
  name: "Control",
  props: ["node", "edits"],
  inject: ["form"],
  data() {
    return { value: this.node.value, typing: false };
  },
  computed: {
    // What the server says, unless it would overwrite what is being typed.
    settled() {
      return JSON.stringify([this.node.value, this.edits]);
    },
    wide() {
      const long = this.node.kind === "text" && String(this.node.value).length > 16;
      return long || ["lines", "several"].includes(this.node.kind) || (this.node.kind === "numbers" && this.value.length > 3);
    },
    bad() {
      return this.node.mistakes.some(([, warning]) => !warning);
    },
  },
  watch: {
    settled() {
      if (!this.typing) this.value = this.node.value;
    },
  },
  unmounted() {
    clearTimeout(this.pause);
  },
  methods: {
    act(action, value, typing = false) {
      this.form.$emit("act", { id: this.node.id, action, value, typing });
    },
    typed(event, value = event.target.value) {
      Object.assign(this, { value, typing: true });
      clearTimeout(this.pause);
      if (event.target.value.trim()) this.pause = setTimeout(() => this.act("set", value, true), TYPING_PAUSE);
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
      if (this.value?.trim()) this.act("add", this.value);
      else this.$el.querySelector("input").focus();
      this.value = "";
    },
  },
  template: `
    <div :class="['node', node.kind, {wide, bad, stated: node.stated, open: node.open}]" :data-id="node.id">
      <button v-if="node.kind === 'add'" type="button" class="plus" @click="act('add')">+ {{ node.label }}</button>
      <div v-else-if="node.kind === 'add_named'" class="line">
        <input v-model="value" :placeholder="node.label" :aria-label="node.label" :list="'for-' + node.id" @keydown.enter="named">
        <button type="button" class="plus" @click="named">+ {{ form.words.add }}</button>
      </div>
      <div v-else class="line" @mouseenter="form.hint = node.hint" @focusin="form.hint = node.hint">
        <button v-if="node.kind === 'group'" type="button" class="head" :aria-expanded="node.open" @click="act('toggle')">
          <i class="material-icons" aria-hidden="true">{{ node.open ? "expand_more" : "chevron_right" }}</i>
          <span class="name">{{ node.label }}</span><span v-if="!node.open" class="summary">{{ node.value }}</span>
        </button>
        <template v-else>
          <label :for="'in-' + node.id">{{ node.label }}</label>
          <select v-if="node.kind === 'select'" :id="'in-' + node.id" :value="value" @change="chosen($event.target.value)">
            <option v-for="choice in node.choices" :key="choice" :value="choice">{{ choice || "–" }}</option>
          </select>
          <span v-else-if="node.kind === 'flag'" class="boxes">
            <input type="checkbox" :id="'in-' + node.id" :checked="value" @change="chosen($event.target.checked)">
          </span>
          <span v-else-if="node.kind === 'several'" class="boxes" role="group" :aria-label="node.label">
            <label v-for="choice in node.choices" :key="choice">
              <input type="checkbox" :checked="value.includes(choice)" @change="ticked(choice, $event.target.checked)"> {{ choice }}
            </label>
          </span>
          <span v-else-if="['numbers', 'range'].includes(node.kind)" class="boxes">
            <input v-for="(number, at) in value" :type="node.kind === 'numbers' ? 'number' : 'text'" :id="at ? null : 'in-' + node.id" :value="number"
              :aria-label="node.label + ' ' + (at + 1)" @input="typed($event, value.with(at, $event.target.value))" @change="done" @blur="done">
          </span>
          <textarea v-else-if="node.kind === 'lines'" :id="'in-' + node.id" :value="value" spellcheck="false" :rows="value.split('\\n').length"
            :aria-invalid="bad" @input="typed" @change="done" @blur="done"></textarea>
          <input v-else :type="node.kind" :id="'in-' + node.id" :value="value" :min="node.span?.[0]" :max="node.span?.[1]"
            :list="node.choices.length ? 'for-' + node.id : null" spellcheck="false" autocomplete="off"
            :aria-invalid="bad" @input="typed" @change="done" @blur="done">
        </template>
        <template v-if="node.place && node.open">
          <button v-for="[way, to] in [['up', node.place[0] - 1], ['down', node.place[0] + 1]]" :key="way" type="button" class="tool"
            :disabled="to < 0 || to >= node.place[1]" :title="form.words[way]" :aria-label="form.words[way] + ': ' + node.label"
            @click="act('move', to)"><i class="material-icons" aria-hidden="true">arrow_{{ way }}ward</i></button>
        </template>
        <button v-if="node.removal" type="button" class="tool" :title="form.words[node.removal]"
          :aria-label="form.words[node.removal] + ': ' + node.label" @click="act('remove')">
          <i class="material-icons" aria-hidden="true">{{ node.removal === "reset" ? "restart_alt" : "close" }}</i>
        </button>
        <span v-else-if="node.kind !== 'group'" class="tool"></span>
      </div>
      <datalist v-if="['text', 'add_named'].includes(node.kind) && node.choices.length" :id="'for-' + node.id">
        <option v-for="choice in node.choices" :value="choice"></option>
      </datalist>
      <div v-for="[message, warning] in node.mistakes" :class="warning ? 'warning' : 'refusal'">{{ message }}</div>
      <div v-if="node.open" class="children">
        <Control v-for="child in node.children" :key="child.id + child.kind" :node="child" :edits="edits" />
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
      node?.scrollIntoView({ block: "nearest" });
      const first = selector && (node?.querySelector(selector) ?? node?.querySelector("button"));
      first?.focus?.();
      first?.select?.();
    },
  },
  template: `
    <div class="controls">
      <div class="tree"><fieldset :disabled="locked">
        <Control v-for="node in nodes" :key="node.id + node.kind" :node="node" :edits="edits" />
      </fieldset></div>
      <div class="hint">{{ hint || intro }}</div>
    </div>`,
};
