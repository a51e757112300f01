// A chart from the options of figures/charts.py, on the ECharts that NiceGUI ships.
import { echarts } from "nicegui-echart";

// A tooltip is built from elements, so that a name stays text. Each point has a heading, a name and a figure.
function tip(hovered) {
  const box = Object.assign(document.createElement("div"), { className: "tip" });
  const points = [hovered].flat().filter((point) => point.data?.tip);
  const add = (parent, tag, textContent) => parent.appendChild(Object.assign(document.createElement(tag), { textContent }));
  if (points.length) add(box, "b", points[0].data.tip[0]);
  for (const point of points) {
    const line = add(box, "div", "");
    add(line, "i", "").style.background = point.color;
    add(line, "span", point.data.tip[1]);
    add(line, "b", point.data.tip[2]);
  }
  return box;
}

// A place on an axis takes short lines: d8/d6 breaks at its slash.
function place(name) {
  const parts = (name.length < 9 ? name.replace("/", "/\n") : name).split(" · ");
  return parts.map((part) => (part.length > 18 ? part.slice(0, 17) + "…" : part)).join("\n");
}

// The options name these as their "formatter".
const FORMATTERS = {
  tip,
  place,
  short: (cell) => cell.data.short,
  number: (number) => number.toLocaleString(document.documentElement.lang),
};

export default {
  props: { options: String, nothing: String },
  watch: { options: "draw" },
  mounted() {
    this.resizing = new ResizeObserver(this.fit);
    this.resizing.observe(this.$refs.chart);
  },
  beforeUnmount() {
    this.resizing.disconnect();
    this.chart?.dispose();
  },
  methods: {
    // Nothing is drawn until there is room for it, and nothing twice for the same room.
    fit([{ contentRect }]) {
      const [width, height] = [contentRect.width, contentRect.height].map(Math.floor);
      if (!width || !height) return;
      if (!this.chart) {
        this.chart = echarts.init(this.$refs.chart, null, { renderer: "svg", width, height });
        this.draw();
      } else if (width !== this.chart.getWidth() || height !== this.chart.getHeight()) {
        this.chart.resize({ width, height });
      }
    },
    draw() {
      const options = JSON.parse(this.options || "{}", (key, value) => (key === "formatter" && FORMATTERS[value]) || value);
      this.chart?.setOption(options, { notMerge: true });
    },
  },
  template: `
    <div class="plot">
      <div v-show="options" ref="chart" class="chart"></div>
      <div v-if="!options" class="note">{{ nothing }}</div>
    </div>`,
};
