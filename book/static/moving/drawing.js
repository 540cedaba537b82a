// The deep belief network draws the digit that the reader picks, or finishes half of one.
"use strict";

// The steps of the chapter's `draw` and `complete`. The top's units are 500 features and 10 labels.
trbm.network = (weights) => {
  const [first, top] = [weights.generative, weights.top].map(trbm.machine);
  const picture = (state, T) => first.visible(state.subarray(0, 500), T);
  return {
    picture,
    start: (digit) => Float64Array.from({ length: 510 }, (_, i) => (i < 500 ? 0.5 : i === 500 + digit)),
    // As annealed_gibbs: the first 500 steps cool from 1.5 to T.
    warmth: (step, T) => T + Math.max(1.5 - T, 0) * Math.max(1 - step / 499, 0),
    draw: (state, T) => state.set(top.step(state, T).subarray(0, 500)),
    // Redraws the lower half of `pixels` in place, and returns the picture in grey.
    complete: (pixels, state, T) => {
      state.set(trbm.bernoulli(first.hidden(pixels, T)));
      state.set(top.step(state, T));
      const grey = picture(state, T);
      pixels.set(trbm.bernoulli(grey).subarray(392), 392);
      grey.set(pixels.subarray(0, 392));
      return grey;
    },
  };
};

(() => {
  const temperatures = [0.4, 0.6, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 2];
  const source = new URL("weights-data.js", document.currentScript.src);
  const [poster, digits] = [trbm.data.drawing.poster, trbm.data.drawing.digits].map((greys) =>
    Float64Array.from(trbm.bytes(greys), (grey) => grey / 255),
  );
  const [pixels, labelled] = [new Float64Array(784), new Float64Array(510)];
  let T, network, loading, timer, task, pen;
  let examples = 0;

  const keepStill = !document.querySelector("figure.moving-drawing");
  const origin = "Network: the book's two-layer generator, trained on MNIST at T = 1, seed 0.";
  const card = trbm.card("drawing", "A network that draws digits", origin, { keepStill });
  const keys = trbm.element(card, "div", { class: "keys", role: "group", "aria-label": "Digit to draw" });
  for (let digit = 0; digit < 10; digit++) trbm.button(keys, digit, () => begin(drawing(digit)));
  const panels = trbm.element(card, "div", { class: "panels" });
  const [sheet, pad] = [
    ["Pick a digit", "Four drawings by the network", "square"],
    ["Or draw a top half", "Your upper half of a digit, and the network's lower half", "square pad"],
  ].map(([title, label, kind]) => {
    const panel = trbm.element(panels, "div");
    trbm.element(panel, "div", { class: "title" }, title);
    return trbm.element(panel, "canvas", { class: kind, role: "img", "aria-label": label });
  });
  const range = { min: 0, max: temperatures.length - 1, step: 1 };
  const slider = trbm.slider(card, "Temperature", range, (i) => `T = ${(T = temperatures[i])}`);
  slider.input.addEventListener("input", () => run(true));
  const controls = trbm.element(card, "div", { class: "controls" });
  const play = trbm.button(controls, "Run", () => run(!timer));
  trbm.button(controls, "Half a digit", () => {
    pixels.set(digits.subarray(784 * examples, 784 * examples + 392));
    examples = (examples + 1) % (digits.length / 784);
    begin(completing());
  });
  trbm.button(controls, "Clear", () => (run(false), choose(), pixels.fill(0), showPad(pixels)));
  const reading = trbm.element(card, "p", { class: "reading" });
  const note = "It runs in your browser, and loads 2 MB of weights when you start it.";
  trbm.element(card, "p", { class: "note" }, `Cool it for bold digits, and warm it to melt them. ${note}`);

  // A task's `advance` takes ten steps, shows the result, and says what it is doing.
  function drawing(digit) {
    let chains;
    const advance = (steps) => {
      chains ??= Array.from({ length: 4 }, () => network.start(digit));
      for (let step = steps; step < steps + 10; step++) {
        for (const state of chains) network.draw(state, network.warmth(step, T));
      }
      const now = network.warmth(steps + 9, T);
      showSheet(chains.flatMap((state) => [...network.picture(state, now)]));
      return `drawing the digit ${digit} at T = ${now.toFixed(2)}`;
    };
    return { digit, advance, steps: 0 };
  }

  function completing() {
    pixels.fill(0, 392);
    labelled.fill(0);
    showPad(pixels);
    const advance = () => {
      for (let step = 0; step < 9; step++) network.complete(pixels, labelled, T);
      showPad(network.complete(pixels, labelled, T));
      return `finishing the lower half at T = ${T.toFixed(2)}`;
    };
    return { advance, steps: 0 };
  }

  function showSheet(ink) {
    trbm.paint(sheet, ink.map((on) => 245 * (1 - on)), 2);
  }

  function showPad(ink) {
    trbm.paint(pad, ink.map((on, i) => (i < 392 ? 255 : 225) * (1 - on)), 1);
  }

  function choose(next) {
    task = next;
    [...keys.children].forEach((key, digit) => key.setAttribute("aria-pressed", digit === task?.digit));
    reading.textContent = "Pick a digit, or draw in the white half.";
  }

  function begin(next) {
    choose(next);
    run(true);
  }

  function load() {
    loading = trbm.element(document.head, "script", { src: source });
    loading.onload = () => (network = trbm.network(trbm.data.weights));
    loading.onerror = () => {
      loading = undefined;
      run(false);
      reading.textContent = "The weights did not load. Press Run to try again.";
    };
  }

  // It pauses by itself after 2,000 steps, to spare a phone's battery.
  function run(on) {
    clearInterval(timer);
    timer = undefined;
    play.textContent = on ? "Pause" : "Run";
    if (!on) return;
    if (!task) choose(drawing(3));
    if (!network) reading.textContent = "Loading the weights…";
    if (!loading) load();
    const end = task.steps + 2000;
    timer = setInterval(() => {
      if (!network) return;
      const doing = task.advance(task.steps);
      reading.textContent = `Step ${(task.steps += 10)}: ${doing}.`;
      if (task.steps >= end) run(false);
    }, 40);
  }

  // Ink the upper half along a line from the pen to the pointer, as wide as MNIST's strokes.
  function stroke(event) {
    const { left, top, width } = pad.getBoundingClientRect();
    const to = [event.clientX - left, event.clientY - top].map((x) => (28 * x) / width - 0.5);
    for (let t = 0; t <= 1; t += 1 / 32) {
      const [x, y] = to.map((end, axis) => end + t * ((pen ?? to)[axis] - end));
      for (let i = 0; i < 392; i++) {
        const distance = Math.hypot((i % 28) - x, Math.floor(i / 28) - y);
        pixels[i] = Math.max(pixels[i], Math.min(1.8 - distance, 1));
      }
    }
    pen = to;
    showPad(pixels);
  }

  pad.addEventListener("pointerdown", (event) => {
    pad.setPointerCapture(event.pointerId);
    run(false);
    choose(completing());
    stroke(event);
  });
  pad.addEventListener("pointermove", (event) => pen && stroke(event));
  pad.addEventListener("lostpointercapture", () => ((pen = undefined), run(true)));

  slider.set(temperatures.indexOf(1));
  choose();
  showSheet(poster);
  showPad(pixels);
})();
