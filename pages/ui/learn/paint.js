// What moves is painted on canvases over and under the plotly charts, which are drawn only once.

const MARGIN = { l: 56, r: 8, t: 26, b: 46 };
const CELLS = 56;

// Clears a chart's canvas and returns its context, with the origin at the plot's top left corner.
function surface(canvas, layout) {
  const [ratio, outerWidth, outerHeight] = [devicePixelRatio, canvas.clientWidth, canvas.clientHeight];
  canvas.width = outerWidth * ratio;
  canvas.height = outerHeight * ratio;
  const [width, height] = [outerWidth - MARGIN.l - MARGIN.r, outerHeight - MARGIN.t - MARGIN.b];
  const pen = canvas.getContext("2d");
  pen.setTransform(ratio, 0, 0, ratio, ratio * MARGIN.l, ratio * MARGIN.t);
  pen.lineCap = pen.lineJoin = "round";
  const [[left, right], [bottom, top]] = [layout.xaxis.range, layout.yaxis.range];
  const place = ([x, y]) => [(width * (x - left)) / (right - left), (height * (top - y)) / (top - bottom)];
  const locate = (across, down) => [left + across * (right - left), top - down * (top - bottom)];
  return { pen, width, height, place, locate };
}

// The row of `rows` at a position between two of them.
function between(rows, position) {
  const [before, after] = [rows[Math.floor(position)], rows[Math.ceil(position)]];
  return before.map((value, i) => value + (position % 1) * (after[i] - value));
}

function paintTracks(canvas, layout, runs, positions, which, background) {
  const { pen, place } = surface(canvas, layout);
  const tips = runs.map((run, i) => place(between(run.tracks[which], positions[i])));
  runs.forEach((run, i) => {
    const passed = run.tracks[which].slice(0, Math.floor(positions[i]) + 1).map(place);
    pen.beginPath();
    for (const point of [...passed, tips[i]]) pen.lineTo(...point);
    Object.assign(pen, { strokeStyle: run.colour, lineWidth: 2 }).stroke();
    dot(pen, passed[0], 3.5, background, run.colour);
  });
  runs.forEach((run, i) => dot(pen, tips[i], 5, run.colour, background));
}

function dot(pen, [x, y], radius, fillStyle, strokeStyle) {
  Object.assign(pen, { fillStyle, strokeStyle, lineWidth: 1.5 }).beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
  pen.stroke();
}

// Shades the plane by the first run's probabilities, and draws every run's boundary.
function paintPlane(canvas, layout, { runs, terms }, positions, palette) {
  const { pen, width, height, locate } = surface(canvas, layout);
  const nodes = [];
  for (let down = 0; down <= CELLS; down++) {
    for (let across = 0; across <= CELLS; across++) {
      nodes.push(locate(across / CELLS, down / CELLS).map((v, i) => (v - terms.centre[i]) / terms.scale[i]));
    }
  }
  runs.forEach((run, i) => {
    const weights = between(run.weights, positions[i]);
    const scores = nodes.map(([x, y]) =>
      terms.powers.reduce((sum, [a, b], k) => sum + weights[k] * x ** a * y ** b, weights.at(-1)),
    );
    if (i === 0) pen.drawImage(shade(scores, palette), 0.5, 0.5, CELLS, CELLS, 0, 0, width, height);
    traceBoundary(pen, scores, width / CELLS, height / CELLS);
    Object.assign(pen, { strokeStyle: run.colour, lineWidth: 3 }).stroke();
  });
}

// A plotly colour scale as 256 RGBA pixels.
function paletteOf(colourScale) {
  const pen = new OffscreenCanvas(256, 1).getContext("2d");
  const gradient = pen.createLinearGradient(0, 0, 256, 0);
  for (const [at, colour] of colourScale) gradient.addColorStop(at, colour);
  pen.fillStyle = gradient;
  pen.fillRect(0, 0, 256, 1);
  return new Uint32Array(pen.getImageData(0, 0, 256, 1).data.buffer);
}

const shading = new OffscreenCanvas(CELLS + 1, CELLS + 1);

function shade(scores, palette) {
  const pixels = Uint32Array.from(scores, (score) => palette[Math.round(255 / (1 + Math.exp(-score)))]);
  shading.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), CELLS + 1), 0, 0);
  return shading;
}

// Marching squares: in each cell, joins the places on its sides where the score changes sign.
function traceBoundary(pen, scores, cellWidth, cellHeight) {
  const corners = [[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]];
  pen.beginPath();
  for (let down = 0; down < CELLS; down++) {
    for (let across = 0; across < CELLS; across++) {
      let crossings = 0;
      for (let side = 0; side < 4; side++) {
        const [from, to] = [corners[side], corners[side + 1]];
        const a = scores[(down + from[1]) * (CELLS + 1) + across + from[0]];
        const b = scores[(down + to[1]) * (CELLS + 1) + across + to[0]];
        if (a < 0 === b < 0) continue;
        const [x, y] = between([from, to], a / (a - b));
        pen[crossings++ % 2 ? "lineTo" : "moveTo"]((across + x) * cellWidth, (down + y) * cellHeight);
      }
    }
  }
}
