// The picture: a lane of marks for each actor, and a lane of phases for each object.
// Much happens at one instant, so steps are laid out by their order, and the ruler marks where the clock moved.

const STEP_WIDTH = 13;
const LABEL_FONT = "600 11px system-ui, sans-serif";
const LABEL_PADDING = 12;
const WIDEST_LABEL = 160;
const TONES = {
  bad: /fail|error|crash|backoff|unschedulable|lost|unknown/i,
  done: /^(succeeded|completed?|stopped)$/i,
  good: /^(running|ready|active|bound|deployed)$/i,
};

const pen = document.createElement("canvas").getContext("2d");
pen.font = LABEL_FONT;

/** Returns a function that puts the cursor on a step. */
function drawChart(chart, run, shown) {
  const instants = instantsOf(shown);
  const phases = phasesOf(run, shown);
  const xs = layOut(shown.length, [instants, ...phases.values()].flat(), chart.clientWidth);
  const xOf = new Map(shown.map((step, column) => [step, xs[column]]));

  const pin = (step) => at(xOf.get(step), leadingTo(step, titled(step.text, element("span", "pin", markOf(step)))));
  const bar = (span, className) => {
    const made = at(xs[span.from], titled(span.text, element("span", className, element("b", "", span.text))));
    made.style.width = `${xs[span.to] - xs[span.from]}px`;
    return leadingTo(shown[span.from], made);
  };
  const phaseBar = (span) => bar(span, `phase ${toneOf(span.text)} ${span.deleting ? "deleting" : ""}`);

  const actorLanes = [...groupedByActor(shown)].map(([actor, steps]) => lane("actor", actor, steps.map(pin)));
  const objectLanes = [...phases].map(([object, spans]) => lane("object", filterButton(object), spans.map(phaseBar)));
  const cursor = element("div", "line cursor");
  const lines = [
    ...instants.map((span) => at(xs[span.from], element("div", "line tick"))),
    ...shown.filter((step) => step.kind === "fault").map((step) => at(xOf.get(step), element("div", "line struck"))),
  ];
  const sheet = element(
    "div",
    "sheet",
    lane("ruler", "Time", instants.map((span) => bar(span, "instant"))),
    element("div", "lanes", ...actorLanes),
    element("div", "lanes", ...objectLanes),
    element("div", "lines", ...lines, cursor),
  );
  sheet.style.setProperty("--track", `${xs.at(-1) + STEP_WIDTH}px`);
  chart.replaceChildren(sheet);

  return (step) => {
    at(xOf.get(step), cursor);
    chart.querySelector(".chosen")?.classList.remove("chosen");
    const chosen = chart.querySelector(`.pin[data-step="${step.number}"]`);
    chosen.classList.add("chosen");
    const x = xOf.get(step);
    const visible = chart.clientWidth - chosen.parentElement.offsetLeft;
    if (x < chart.scrollLeft || x > chart.scrollLeft + visible - STEP_WIDTH) chart.scrollLeft = x - visible / 2;
  };
}

/** Spans of columns, as {from, to, text}, during which the clock stood still. */
function instantsOf(shown) {
  const spans = [];
  shown.forEach((step, column) => {
    if (spans.at(-1)?.text !== step.time) spans.push({ from: column, text: step.time });
    spans.at(-1).to = column + 1;
  });
  return spans;
}

/** The spans of each object that has a phase and a step on show. Hidden steps change phases too. */
function phasesOf(run, shown) {
  const lanes = new Map();
  const enter = (object, state, column) => {
    const spans = lanes.get(object);
    const open = spans.at(-1)?.to === shown.length ? spans.at(-1) : null;
    if (open && open.text === state?.phase && open.deleting === state.deleting) return;
    if (open) open.to = column;
    if (state) spans.push({ from: column, to: shown.length, text: state.phase, deleting: state.deleting });
  };
  for (const { object } of shown) {
    if (!object || lanes.has(object)) continue;
    lanes.set(object, []);
    enter(object, object.firstState, 0);
  }
  let column = 0;
  for (const step of run.steps) {
    if (step.state !== undefined && lanes.has(step.object)) enter(step.object, step.state, column);
    if (step === shown[column]) column += 1;
  }
  const visible = [...lanes].map(([object, spans]) => [object, spans.filter((span) => span.from < span.to)]);
  return new Map(visible.filter(([, spans]) => spans.some((span) => span.text)));
}

/** The x of each column and of the end: as close as they can be while every span has room for its label. */
function layOut(columns, spans, chartWidth) {
  const endingAt = Array.from({ length: columns + 1 }, () => []);
  for (const span of spans) endingAt[span.to].push(span);
  const xs = [STEP_WIDTH];
  for (let column = 1; column <= columns; column += 1) {
    const roomFor = (x, span) => Math.max(x, xs[span.from] + labelWidth(span.text));
    xs.push(endingAt[column].reduce(roomFor, xs[column - 1] + STEP_WIDTH));
  }
  const names = parseFloat(getComputedStyle(document.body).getPropertyValue("--names"));
  const spare = Math.max(0, chartWidth - names - xs.at(-1) - 3 * STEP_WIDTH);
  return xs.map((x, column) => Math.round(x + (spare * column) / Math.max(columns, 1)));
}

const labelWidth = (text) => text && Math.min(pen.measureText(text).width + LABEL_PADDING, WIDEST_LABEL);

const toneOf = (phase) => (phase ? (Object.keys(TONES).find((tone) => TONES[tone].test(phase)) ?? "busy") : "blank");

function groupedByActor(steps) {
  const groups = new Map(steps.map((step) => [step.actor, []]));
  for (const step of steps) groups.get(step.actor).push(step);
  return groups;
}

function lane(className, name, contents) {
  return element("div", `lane ${className}`, element("div", "name", name), element("div", "track", ...contents));
}

function filterButton(object) {
  const button = titled(`Show only ${object.label}`, element("button", "", object.label));
  button.dataset.filter = object.label;
  return button;
}

function at(x, made) {
  made.style.left = `${x}px`;
  return made;
}

function titled(title, made) {
  made.title = title;
  return made;
}
