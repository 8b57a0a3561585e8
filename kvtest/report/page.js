// What is on show, which step is chosen, and the controls that change them.

const MOST_SHOWN = 5000;
const TROUBLE = ["fault", "warning", "error"];

const run = JSON.parse(byId("run").textContent);
run.steps.forEach((step, index) => Object.assign(step, { number: index + 1, object: run.objects[step.object] }));

let shown = [];
let chosen = null;
let highlighters = [];

/** A whole label picks that object alone; anything else picks those whose labels contain it. */
function objectsMatching(query) {
  const exact = run.objects.filter((object) => object.label.toLowerCase() === query);
  return exact.length ? exact : run.objects.filter((object) => object.label.toLowerCase().includes(query));
}

function stepsWanted() {
  const query = byId("filter").value.trim().toLowerCase();
  const objects = objectsMatching(query);
  const picked = new Set(objects);
  return run.steps.filter((step) => {
    if (step.kind === "fault") return true; // whatever it struck, it may be the cause
    if (step.kind === "error") return !query || objects.some((object) => step.text.includes(object.name));
    if (step.setUp && !byId("show-set-up").checked) return false;
    if (["event", "warning"].includes(step.kind) && !byId("show-events").checked) return false;
    return picked.has(step.object);
  });
}

function draw() {
  const wanted = stepsWanted();
  shown = wanted.slice(-MOST_SHOWN);
  const remarks = [
    `${shown.length} of ${run.steps.length} steps`,
    wanted.length > shown.length && "these are the last; filter to see earlier ones",
    run.dropped && `${run.dropped} earlier steps were not kept`,
  ];
  byId("count").value = remarks.filter(Boolean).join("; ");
  highlighters = [drawChart(byId("chart"), run, shown), drawLog(byId("log"), shown)];
  byId("detail").replaceChildren(element("p", "facts", "Nothing to show."));
  choose(shown.includes(chosen) ? chosen : (shown.find((step) => step.kind === "fault") ?? shown.at(-1)));
}

function choose(step) {
  if (!step) return;
  chosen = step;
  for (const highlight of highlighters) highlight(step);
  drawDetail(byId("detail"), step);
}

function filterBy(text) {
  byId("filter").value = text;
  draw();
  byId("log").focus({ preventScroll: true });
}

const move = (by) => choose(shown[shown.indexOf(chosen) + by]);

function nextTrouble() {
  const troubles = shown.filter((step) => TROUBLE.includes(step.kind));
  choose(troubles.find((step) => step.number > chosen.number) ?? troubles[0]);
}

const KEYS = {
  ArrowLeft: () => move(-1),
  ArrowUp: () => move(-1),
  ArrowRight: () => move(1),
  ArrowDown: () => move(1),
  Home: () => choose(shown[0]),
  End: () => choose(shown.at(-1)),
  Escape: () => filterBy(""),
  f: nextTrouble,
  "/": () => byId("filter").focus(),
};
const KEYS_WHILE_TYPING = { Escape: KEYS.Escape, Enter: () => byId("log").focus() };
const KEYS_IN_THE_DIFF = { ...KEYS, ArrowUp: null, ArrowDown: null, Home: null, End: null }; // these scroll it

document.addEventListener("keydown", (event) => {
  const keys = { filter: KEYS_WHILE_TYPING, detail: KEYS_IN_THE_DIFF }[event.target.id] ?? KEYS;
  if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  keys[event.key]();
});

document.addEventListener("click", (event) => {
  const { step, filter } = event.target.closest("[data-step], [data-filter]")?.dataset ?? {};
  if (step) choose(run.steps[step - 1]);
  if (filter) filterBy(filter === byId("filter").value ? "" : filter);
});

document.addEventListener("input", draw);

document.title = `${run.title} \u00b7 kvtest`;
byId("title").textContent = run.title;
byId("facts").textContent = run.facts.join(" \u00b7 ");
byId("failure").textContent = run.failure;
fill(byId("objects"), run.objects.map((object) => new Option(object.label)));
draw();
