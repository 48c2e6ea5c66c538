// The transport and the readout. The server sends this file after paint.js, as one module.

const CRUISE_SECONDS = 7;
const SLOWEST_CRUISE = 6; // frames a second
const players = new WeakMap();

class Player {
  constructor(root, cue) {
    const find = (selector) => root.querySelector(selector);
    Object.assign(this, { root, cue, at: 0, playing: false });
    this.figures = [...root.querySelectorAll("figure")];
    this.canvases = [...root.querySelectorAll("canvas")];
    [this.button, this.slider, this.label, this.table] = [".play", "input", ".epoch", "table"].map(find);
    this.button.onclick = () => (this.playing ? this.seek(Math.floor(this.at)) : this.play());
    find(".back").onclick = () => this.seek(Math.ceil(this.at) - 1);
    find(".forward").onclick = () => this.seek(Math.floor(this.at) + 1);
    this.slider.oninput = () => this.seek(this.slider.valueAsNumber);
    this.resizing = new ResizeObserver(() => this.show && this.redraw());
    this.resizing.observe(find(".frame"));
  }

  get last() {
    return this.show.frames.length - 1;
  }

  update({ animation, cue }) {
    if (animation !== this.text) {
      [this.text, this.show] = [animation, JSON.parse(animation)];
      this.palette = paletteOf(this.show.colourScale);
      this.slider.max = this.last;
      this.at = this.playing ? 0 : this.last;
      this.drawn = null;
      this.describe();
    }
    if (cue !== this.cue && !matchMedia("(prefers-reduced-motion: reduce)").matches) this.play(0);
    this.cue = cue;
    this.redraw();
  }

  play(from = this.at < this.last ? this.at : 0) {
    cancelAnimationFrame(this.request);
    [this.at, this.playing] = [from, true];
    let before;
    const tick = (now) => {
      // A hidden tab gets no ticks, and should not skip ahead when it is shown again.
      const seconds = Math.min((now - (before ?? now)) / 1000, 0.1);
      before = now;
      // The first steps are the longest, so playing starts slowly and gathers speed.
      const cruise = Math.max(SLOWEST_CRUISE, this.last / CRUISE_SECONDS);
      this.at += seconds * Math.min(2 + this.at, cruise);
      if (this.at >= this.last) return this.seek(this.last);
      this.paint();
      this.request = requestAnimationFrame(tick);
    };
    this.request = requestAnimationFrame(tick);
  }

  seek(frame) {
    cancelAnimationFrame(this.request);
    [this.at, this.playing] = [Math.max(0, Math.min(frame, this.last)), false];
    this.paint();
  }

  describe() {
    const { charts, columns, runs, best, frames, about } = this.show;
    this.root.querySelector(".about").textContent = about;
    charts.forEach(({ title, caption }, i) => {
      this.figures[i].querySelector("b").textContent = title;
      this.figures[i].querySelector(".plot").ariaLabel = title;
      this.figures[i].querySelector("figcaption").textContent = caption;
    });
    this.label.style.minWidth = `${this.epochText(frames.at(-1)).length}ch`;
    const heading = (scope, textContent) => Object.assign(document.createElement("th"), { scope, textContent });
    this.table.replaceChildren();
    this.table.insertRow().append(...["Solver", ...columns].map((name) => heading("col", name)));
    const addRow = (name, stroke) => {
      const [row, key] = [this.table.insertRow(), document.createElement("i")];
      key.style.borderTop = stroke;
      row.appendChild(heading("row", name)).prepend(key);
      return columns.map(() => row.insertCell());
    };
    this.cells = runs.map((run) => addRow(run.name, `3px solid ${run.colour}`));
    if (best) fill(addRow("Best fit", "2px dashed grey"), best, 0);
  }

  epochText(epoch) {
    return `Epoch ${epoch.toLocaleString("en")} of ${this.show.frames.at(-1).toLocaleString("en")}`;
  }

  // Draws the still charts if the trial, the theme or the size has changed, then what moves.
  redraw() {
    clearTimeout(this.waiting);
    const style = getComputedStyle(this.root);
    const [color, family] = [style.color, style.fontFamily];
    const { clientWidth: width, clientHeight: height } = this.canvases[0];
    this.background = style.getPropertyValue("--st-background-color");
    const look = `${color} ${width} ${height}`;
    if (!window.Plotly) {
      this.waiting = setTimeout(() => this.redraw(), 50);
    } else if (width && look !== this.drawn) {
      this.drawn = look;
      const [clear, faint] = ["rgba(0,0,0,0)", "rgba(128,128,128,0.18)"];
      const still = (axis, standoff) => ({
        ...axis,
        ...{ fixedrange: true, automargin: false, gridcolor: faint, linecolor: faint, mirror: true },
        ...{ ticks: "", title: { ...axis.title, font: { size: 13 }, standoff } },
      });
      this.show.charts.forEach(({ data, layout }, i) => {
        const themed = {
          ...layout,
          ...{ width, height, margin: { ...MARGIN, autoexpand: false }, dragmode: false },
          ...{ font: { color, family, size: 12 }, paper_bgcolor: clear, plot_bgcolor: clear },
          colorway: [color], // for the star, the one mark with no colour of its own
          legend: { ...layout.legend, y: 1, itemclick: false, itemdoubleclick: false },
          xaxis: still(layout.xaxis, 6),
          yaxis: still(layout.yaxis, 10),
        };
        Plotly.react(this.figures[i].querySelector(".plot"), data, themed, { displayModeBar: false });
      });
    }
    this.paint();
  }

  paint() {
    const { charts, runs, frames } = this.show;
    const frame = Math.floor(this.at);
    const positions = runs.map(({ entries }) => {
      const [from, to] = [entries[frame], entries[Math.ceil(this.at)]];
      return from + (this.at - frame) * (to - from);
    });
    paintPlane(this.canvases[0], charts[0].layout, this.show, positions, this.palette);
    for (const i of [1, 2]) paintTracks(this.canvases[i], charts[i].layout, runs, positions, i - 1, this.background);
    runs.forEach((run, i) => fill(this.cells[i], run, run.entries[frame]));
    this.slider.value = frame;
    this.label.textContent = this.slider.ariaValueText = this.epochText(frames[frame]);
    // Replacing the text between a press and its release would lose the click in Safari.
    const action = this.playing ? "Pause" : "Play";
    if (this.button.textContent !== action) this.button.textContent = action;
  }

  close() {
    cancelAnimationFrame(this.request);
    clearTimeout(this.waiting);
    this.resizing.disconnect();
    for (const plot of this.root.querySelectorAll(".plot")) window.Plotly?.purge(plot);
  }
}

function fill(cells, { loss, accuracy, weights }, entry) {
  const number = (value) => (value && Math.abs(value) < 1e-4 ? value.toExponential(2) : value.toPrecision(5));
  const texts = [number(loss[entry]), `${(100 * accuracy[entry]).toFixed(1)}%`, ...weights[entry].map(number)];
  cells.forEach((cell, i) => (cell.textContent = texts[i].replace(/^-/, "−")));
}

export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".player");
  if (!players.has(root)) players.set(root, new Player(root, data.cue));
  players.get(root).update(data);
  return () => {
    players.get(root)?.close();
    players.delete(root);
  };
}
