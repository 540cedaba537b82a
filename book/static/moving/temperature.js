// One temperature drives the logistic function, the filters, the histogram and Figure 4's point.
"use strict";

(() => {
  const { runs, origin } = trbm.data.temperature;
  const card = trbm.card("temperature", "The network at each temperature", `Runs: ${origin}.`);
  const range = { min: 0, max: runs.length - 1, step: 1 };
  const slider = trbm.slider(card, "Temperature", range, draw);
  const grid = trbm.element(card, "div", { class: "panels" });
  const [logistic, filters, firing, errors] = [
    ["svg", "A unit's response"],
    ["canvas", "First-layer filters"],
    ["svg", "Activity"],
    ["svg", "Figure 4"],
  ].map(([tag, title]) => {
    const panel = trbm.element(grid, "div");
    trbm.element(panel, "div", { class: "title" }, title);
    return trbm.element(panel, tag, { role: "img", "aria-label": title });
  });
  const reading = trbm.element(card, "p", { class: "reading", "aria-live": "polite" });
  const caption =
    "Each step of the slider is a network trained at that temperature. The filters, on one grey " +
    "scale, and the activity are those of seed 0. Figure 4 shows every seed.";
  trbm.element(card, "p", { class: "note" }, caption);

  const total = (run) => run.firing.reduce((sum, draws) => sum + draws, 0);
  const shares = (run) => run.firing.map((draws, n) => [n, (100 * draws) / total(run)]);

  function drawLogistic({ T, colour }) {
    const chart = trbm.chart(
      logistic,
      { low: -4, high: 4, ticks: [-4, 0, 4], label: "input x" },
      { low: 0, high: 1, ticks: [0, 0.5, 1], label: "σ(x/T)" },
    );
    const inputs = Array.from({ length: 161 }, (_, i) => i / 20 - 4);
    const curve = (T) => inputs.map((x) => [x, 1 / (1 + Math.exp(-x / T))]);
    // The key is at the upper left, where no logistic function goes.
    const named = [[T, colour, 2], [1, "#888", 1]].slice(0, T === 1 ? 1 : 2);
    named.forEach(([T, ink, width], n) => {
      const [y, look] = [0.95 - 0.16 * n, { "stroke-width": width }];
      chart.line(curve(T), ink, { class: "curve", ...look });
      chart.line([[-3.8, y], [-3.2, y]], ink, { class: "key", ...look });
      chart.text(-3.2, y, `T = ${T}`, { class: "start", dx: 2, dy: 4, style: "font-size: 11px" });
    });
  }

  function drawFiring(run) {
    const most = 100 * Math.ceil(Math.max(...runs.map((other) => other.firing.length)) / 100);
    const peak = Math.ceil(Math.max(...runs.flatMap(shares).map(([, share]) => share)));
    const chart = trbm.chart(
      firing,
      { low: 0, high: most, ticks: [0, most / 2, most], label: "units that fire" },
      { low: 0, high: peak, ticks: [0, peak / 2, peak], label: "digits (%)" },
    );
    for (const other of runs) chart.line(shares(other), "#ccc", { "stroke-width": 0.7 });
    const outline = [[0, 0], ...shares(run), [run.firing.length, 0]];
    chart.line(outline, run.colour, { fill: run.colour, "fill-opacity": 0.5, "stroke-width": 1 });
  }

  function drawErrors(run) {
    const high = Math.ceil(Math.max(...runs.flatMap((other) => other.errors)));
    const ticks = Array.from({ length: high + 1 }, (_, i) => i);
    const chart = trbm.chart(
      errors,
      { low: 0.085, high: 2.3, ticks: [0.1, 0.5, 1, 2], label: "temperature T", log: true },
      { low: 0, high, ticks: ticks.filter((i) => i % Math.ceil(high / 5) === 0), label: "test error (%)" },
    );
    const means = runs.map((other) => [other.T, trbm.mean(other.errors)]);
    chart.line(means, "#999", { "stroke-width": 1 });
    for (const other of runs) {
      for (const error of other.errors) chart.dot(other.T, error, 1.8, other.colour);
    }
    const ring = { stroke: run.colour, "stroke-width": 2.5 };
    chart.dot(run.T, trbm.mean(run.errors), 7, "none", ring);
  }

  function draw(index) {
    const run = runs[index];
    drawLogistic(run);
    trbm.paint(filters, trbm.bytes(run.filters), 5);
    drawFiring(run);
    drawErrors(run);
    const active = run.firing.reduce((sum, draws, n) => sum + n * draws, 0) / total(run);
    reading.textContent =
      `At T = ${run.T}, ${active.toFixed(0)} units fire on average with seed 0. ` +
      `Over all seeds, the mean test error is ` +
      `${trbm.mean(run.errors).toFixed(2)}%.`;
    return `T = ${run.T}`;
  }

  slider.set(Math.max(0, runs.findIndex((run) => run.T === 0.5)));
  new ResizeObserver(() => draw(slider.input.valueAsNumber)).observe(errors);
})();
