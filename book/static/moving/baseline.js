// The fair baseline against η/Tᵖ, as p goes from 0 to 2.
"use strict";

(() => {
  const { curves, fixedRate, origin } = trbm.data.baseline;
  const card = trbm.card("baseline", "Test error against the learning rate", `Runs: ${origin}.`);
  const controls = trbm.element(card, "div", { class: "controls" });
  const slider = trbm.slider(controls, "Axis", { min: 0, max: 2, step: 0.02 }, draw);
  const button = trbm.button(controls, "", morph);
  const legend = trbm.element(card, "div", { class: "legend" });
  const label = "Test error against the rate, with a curve for each temperature";
  const svg = trbm.element(card, "svg", { class: "wide", role: "img", "aria-label": label });
  const caption =
    "Move the axis from the learning rate η to the effective rate η/T². Curves that fall together " +
    "differed only by their rate. Lines join the means, small dots are seeds, and a ring marks " +
    "the rate chosen on held-out digits. A cross at the top marks a rate at which a run diverged.";
  trbm.element(card, "p", { class: "note" }, caption);

  const dashes = ["2 3", "", "9 3", "9 3 2 3"];
  const look = (i) => ({ "stroke-dasharray": dashes[i % dashes.length] });
  curves.forEach(({ T, colour }, i) => {
    const entry = trbm.element(legend, "span");
    const key = trbm.element(entry, "svg", { width: 26, height: 10, "aria-hidden": "true" });
    trbm.element(key, "path", { d: "M0,5H26", stroke: colour, "stroke-width": 2, ...look(i) });
    entry.append(` T = ${T}`);
  });

  // The range of both ends of the slider, so that the curves move and the axes stay.
  const rates = curves.flatMap(({ T, points, diverged }) =>
    [...points.map(({ rate }) => rate), ...diverged].flatMap((rate) => [rate, rate * T * T]),
  );
  const errors = curves.flatMap(({ points }) => points.flatMap((point) => point.errors));
  const xAxis = { low: Math.min(...rates) / 1.3, high: Math.max(...rates) * 1.3, log: true };
  const yAxis = { low: Math.min(...errors) / 1.08, high: Math.max(...errors) * 1.08, log: true };
  const multiples = yAxis.high < 6 * yAxis.low ? [1, 1.25, 1.5, 1.75, 2, 2.5, 3, 4, 5, 7] : [1, 2, 5];

  const raised = (x) => x.toFixed(2).replace(/./g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit] ?? "˙");

  function draw(power) {
    const name = { 0: "η", 1: "η/T", 2: "η/T²" }[power] ?? `η/T${raised(power)}`;
    const words = { 0: "learning rate ", 2: "effective rate " }[power] ?? "";
    const chart = trbm.chart(
      svg,
      { ...xAxis, ticks: trbm.logTicks(xAxis.low, xAxis.high, [1]), label: words + name },
      { ...yAxis, ticks: trbm.logTicks(yAxis.low, yAxis.high, multiples), label: "test error (%)" },
    );
    const fading = { opacity: Math.max(0, 1 - 2 * power) };
    const cut = [yAxis.low, yAxis.high].map((y) => [fixedRate, y]);
    chart.line(cut, "#555", { "stroke-width": 1, "stroke-dasharray": "1 3", ...fading });
    chart.text(fixedRate, yAxis.high, "Figure 4's rate", { dx: -4, dy: 10, class: "end", ...fading });
    curves.forEach(({ T, colour, chosen, points, diverged }, i) => {
      const x = (rate) => rate * T ** (2 - power);
      const means = points.map(({ rate, errors }) => [x(rate), trbm.mean(errors)]);
      chart.line(means, colour, { class: "curve", ...look(i) });
      const cross = { class: "cross", dy: 8 + 11 * i, style: `fill: ${colour}; font-size: 16px` };
      for (const rate of diverged) chart.text(x(rate), yAxis.high, "×", cross);
      for (const { rate, errors } of points) {
        for (const error of errors) chart.dot(x(rate), error, 2, colour, { opacity: 0.6 });
        const ring = { stroke: colour, "stroke-width": 1.5 };
        if (rate === chosen) chart.dot(x(rate), trbm.mean(errors), 7, "none", ring);
      }
    });
    button.textContent = power < 1 ? "Go to η/T²" : "Go to η";
    return name;
  }

  let frame;
  function morph() {
    const from = slider.input.valueAsNumber;
    const [to, start] = [from < 1 ? 2 : 0, performance.now()];
    const duration = matchMedia("(prefers-reduced-motion: reduce)").matches ? 1 : 1200;
    const step = () => {
      const t = Math.min(1, (performance.now() - start) / duration);
      slider.set(from + (to - from) * t * t * (3 - 2 * t));
      if (t < 1) frame = requestAnimationFrame(step);
    };
    cancelAnimationFrame(frame);
    step();
  }

  slider.input.addEventListener("input", () => cancelAnimationFrame(frame));
  slider.set(0);
  new ResizeObserver(() => draw(slider.input.valueAsNumber)).observe(svg);
})();
