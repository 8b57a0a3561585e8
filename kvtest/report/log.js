// The steps in words, and the diff of the chosen one.

const NOTES = { fault: "Injected fault", error: "Sync failed" };

const subjectOf = (step) => step.object?.label ?? NOTES[step.kind];

/** Returns a function that highlights a step. */
function drawLog(log, shown) {
  fill(log, shown.map((step, index) => logRow(step, step.time !== shown[index - 1]?.time)));
  return (step) => {
    log.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    const row = byId(`step-${step.number}`);
    row.setAttribute("aria-selected", "true");
    log.setAttribute("aria-activedescendant", row.id);
    const top = row.offsetTop - log.scrollTop;
    if (top < 0 || top + row.offsetHeight > log.clientHeight) log.scrollTop = row.offsetTop - log.clientHeight / 2;
  };
}

function logRow(step, clockMoved) {
  const row = element(
    "li",
    `of-${step.kind}`,
    element("span", clockMoved ? "time" : "time unchanged", step.time),
    markOf(step),
    element("span", "who", step.actor),
    element("span", "subject", subjectOf(step)),
    element("span", "text", step.text),
  );
  row.id = `step-${step.number}`;
  row.setAttribute("role", "option");
  return leadingTo(step, row);
}

function drawDetail(detail, step) {
  const facts = [`step ${step.number}`, step.time, step.actor, step.request].filter(Boolean);
  const isWrite = step.state !== undefined;
  fill(detail, [
    element("h2", "", markOf(step), step.object ? filterButton(step.object) : subjectOf(step)),
    element("p", "facts", facts.join(" \u00b7 ")),
    ...(isWrite && step.changes.length ? [] : [element("p", `message of-${step.kind}`, step.text)]),
    ...(step.warnings ?? []).map((warning) => element("p", "message of-warning", `Warning: ${warning}`)),
    ...(step.changes ?? []).map(diffOf),
  ]);
  detail.scrollTop = 0;
}

function diffOf(change) {
  const diff = element("div", "diff");
  if (change.field) diff.append(element("h3", "", ...breakableAtDots(change.field)));
  if (change.old) diff.append(element("del", "", change.old));
  if (change.new) diff.append(element("ins", "", change.new));
  return diff;
}

const breakableAtDots = (text) => text.split(/(?=\.)/).flatMap((part) => [part, element("wbr", "")]);
