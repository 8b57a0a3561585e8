// The scripts are joined into one module, this file first.

const byId = (id) => document.getElementById(id);

/** Strings among the children become text nodes, which is what keeps the cluster's text from being markup. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  for (const child of children) made.append(child);
  return made;
}

function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

/** A click on the element then chooses the step. */
function leadingTo(step, made) {
  made.dataset.step = step.number;
  return made;
}

const markOf = (step) => element("i", `mark ${step.kind}`);
