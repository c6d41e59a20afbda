// A chart, as an element that draws whatever model it was last given.
import { h } from "./dom.js";
import { formatInstant, NONE } from "./format.js";

/** Legible in both themes. */
export const COLOURS = ["#3d82f6", "#e8890c", "#16a37f", "#a468f0", "#e5537a", "#12a5c6", "#8c9a1b", "#8792a6"];

const HEIGHT = 190;
const FONT = "11px Inter, system-ui, sans-serif";

/** For each minimum step of the time axis in seconds: a tick's text, and what it adds in a new year, month or day. */
const TICKS = [
  [31_536_000, "{YYYY}", null, null, null],
  [2_419_200, "{MMM}", "\n{YYYY}", null, null],
  [86_400, "{MMM} {D}", "\n{YYYY}", null, null],
  [60, "{HH}:{mm}", "\n{MMM} {D}", null, "\n{MMM} {D}"],
  [0.001, "{HH}:{mm}:{ss}", "\n{MMM} {D}", null, "\n{MMM} {D}"],
].map(([step, ...texts]) => [Number(step) * 1000, ...texts, null, null, null, 1]);

/** @param {ChartModel} model */
export const renderChart = (model) => h("freshet-chart", { model, role: "img", "aria-label": model.label });

class Chart extends HTMLElement {
  /** @type {ChartModel | undefined} */
  #model;
  /** @type {uPlot | undefined} */
  #plot;
  #shape = "";
  #resizes = new ResizeObserver(() => this.#draw());

  get model() {
    return this.#model;
  }

  set model(model) {
    this.#model = model;
    if (this.#plot) this.#draw();
  }

  connectedCallback() {
    this.#resizes.observe(this);
    addEventListener("themechange", this);
  }

  disconnectedCallback() {
    this.#resizes.disconnect();
    removeEventListener("themechange", this);
    this.#plot?.destroy();
    this.#plot = undefined;
  }

  handleEvent() {
    this.#draw();
  }

  #draw() {
    const model = this.#model;
    if (!model) return;
    const names = model.x.filter((x) => typeof x === "string");
    const data = [
      model.x.map((x, index) => (typeof x === "string" ? index : x)),
      ...model.series.map((formatValue) => formatValue.values),
    ];
    const shape = JSON.stringify([
      model.label,
      model.bars,
      names,
      model.series.map((formatValue) => formatValue.label),
    ]);
    const size = { width: this.clientWidth, height: model.height ?? HEIGHT };
    if (this.#plot && shape === this.#shape) {
      this.#plot.setSize(size);
      this.#plot.setData(data);
    } else {
      this.#plot?.destroy();
      this.#plot = new uPlot({ ...size, ...this.#options(model, names) }, data, this);
      this.#shape = shape;
    }
  }

  /** @param {ChartModel} model @param {string[]} names of the categories, if x is not time */
  #options({ series, format, bars, zoomed }, names) {
    const timed = !names.length;
    const lines = { stroke: () => getComputedStyle(this).borderTopColor, width: 1 };
    const axis = { stroke: () => getComputedStyle(this).color, font: FONT, grid: lines, ticks: { show: false } };
    /** @param {(value: number) => string} text @returns {(plot: uPlot, value: number | null) => string} */
    const formatValue = (text) => (_, value) => (value == null ? NONE : text(value));
    /** @param {(value: number) => string} text @returns {(plot: uPlot, values: number[]) => string[]} */
    const formatTicks = (text) => (_, values) => values.map(text);
    const getCategoryName = (/** @type {number} */ index) => names[index] ?? "";
    /** @type {(plot: uPlot, min: number, max: number) => number[]} */
    const fromZero = (_, min, max) => [Math.min(0, min), max > 0 ? max * 1.08 : 1];
    return {
      ms: 1,
      tzDate: (/** @type {number} */ time) => uPlot.tzDate(new Date(time), "Etc/UTC"),
      cursor: { y: false, drag: { x: false } },
      scales: {
        x: timed ? {} : { time: false, range: [-0.5, names.length - 0.5] },
        y: zoomed ? {} : { range: fromZero },
      },
      axes: [
        { ...axis, size: 38, space: 76, values: timed ? TICKS : formatTicks(getCategoryName) },
        { ...axis, size: 58, values: formatTicks(format) },
      ],
      series: [
        { label: timed ? "UTC" : " ", value: formatValue(timed ? formatInstant : getCategoryName) },
        ...series.map(({ label, dashed }, index) => {
          const stroke = COLOURS[index % COLOURS.length];
          const style = bars
            ? {
                paths: uPlot.paths.bars({ size: [0.8, 48], gap: 1 }),
                fill: `${stroke}b0`,
                width: 0,
                points: { show: false },
              }
            : {
                fill: series.length === 1 ? `${stroke}22` : undefined,
                width: 1.5,
                points: { size: 4, fill: stroke, ...(dashed && { show: false }) },
              };
          return { label, stroke, value: formatValue(format), dash: dashed ? [5, 5] : undefined, ...style };
        }),
      ],
    };
  }
}

customElements.define("freshet-chart", Chart);
