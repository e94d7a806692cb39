// The reader's run: entries of {place, outcome, choice}, where `outcome` is what led to the place
// and `choice` is its number. Going back only moves `at`, so the rest of the run is kept.

const LONGEST_STRETCH = 1000; // steps that `runOn` takes at once
const run = { entries: world ? [{ place: world.start }] : [], at: 0 };
const here = () => run.entries[run.at].place;

function advance(choice) {
  if (run.entries[run.at + 1]?.choice !== choice) {
    const outcome = here().outcomes[choice];
    run.entries.length = run.at + 1;
    run.entries.push({ place: world.follow(outcome), outcome, choice });
  }
  run.at++;
}

function take(...choices) {
  for (const choice of choices) advance(choice);
  show();
}

function moveTo(at, onward = []) {
  run.at = clamp(at, 0, run.entries.length - 1);
  onward.forEach(advance);
  show();
}

// Does something that drops a part of the run, and offers to take it back.
function replaceRun(text, change) {
  const before = { entries: [...run.entries], at: run.at };
  change();
  run.before = before;
  notify(text, button("Undo", undo));
}

function undo() {
  if (!run.before) return;
  Object.assign(run, run.before, { before: { entries: run.entries, at: run.at } });
  show();
}

function restart() {
  if (run.entries.length === 1) return;
  replaceRun("The run starts again.", () => {
    run.entries.length = 1;
    moveTo(0);
  });
}

// Takes the likeliest outcome, or the first, that has been taken least often at this step.
function runOn() {
  const taken = new Map(), last = run.at + LONGEST_STRETCH;
  while (here().outcomes.length && run.at < last) {
    const key = data.nodes ? here().node : `${here().step} ${run.entries[run.at].outcome?.adds}`;
    const ranked = [...here().outcomes.entries()].sort(([, a], [, b]) => percent(b) - percent(a));
    const tries = taken.get(key) ?? 0;
    taken.set(key, tries + 1);
    advance(run.entries[run.at + 1]?.choice ?? ranked[tries % ranked.length][0]);
  }
  show();
}

const percent = ({ odds }) => parseFloat(odds?.replace(">", "")) || 0;

// Go to a step, or else along one of these ways. No part of the run is ever dropped for another
// branch's unless the reader asks for that. Says whether it got there.
function visit(step, ways) {
  const { entries, at } = run, wanted = new Set(ways?.map(String));
  const isWanted = (place, outcome) => wanted.has(`${place.step},${outcome.way}`);
  const ending = (place) => {
    const choice = place.outcomes?.findIndex((outcome) => isWanted(place, outcome));
    return ways ? choice >= 0 && [choice] : place.step === step && [];
  };
  const fits = ({ place, outcome }, index) =>
    ways ? index && isWanted(entries[index - 1].place, outcome) : place.step === step;
  const routeFrom = (index) => world.route(entries[index].place.node, ending)?.choices;
  const again = ways && ending(here()) ? 1 : 0; // round a loop once more
  const later = entries.findIndex((entry, index) => index >= at + again && fits(entry, index));
  const earlier = entries.findLastIndex((entry, index) => index < at && fits(entry, index));
  const onward = routeFrom(at);
  if (later >= 0) moveTo(later);
  else if (earlier >= 0 && !(ways && onward)) moveTo(earlier);
  else if (onward && !departs(at, onward)) moveTo(at, onward);
  else if (routeFrom(entries.length - 1)) moveTo(entries.length - 1, routeFrom(entries.length - 1));
  else {
    const leading = world.nodesLeadingTo(ending);
    const fork = entries.findLastIndex(({ place }) => leading.has(place.node));
    const change = () => replaceRun("The run is changed.", () => moveTo(fork, routeFrom(fork)));
    if (fork < 0) notify("No run comes there.");
    else notify("That is on another branch, so your run is kept.", button(`Change the run from step ${fork}`, change));
    return false;
  }
  return true;
}

// Whether these choices would replace a part of the run that the reader has gone back over.
function departs(from, choices) {
  return choices.some((choice, count) => choice !== (run.entries[from + count + 1]?.choice ?? choice));
}

// An outcome's number may mean another in a page that was made again, so a link checks the words.
const runCheck = () =>
  checksum(run.entries.map(({ place, outcome }) => [outcome && outcomeText(outcome), place.action]));

function linkFields() {
  const choices = run.entries.slice(1).map(({ choice }) => choice + 1);
  return { run: choices.join("."), ...(run.at < choices.length && { at: run.at }), check: runCheck() };
}

function restoreRun(fields) {
  const choices = fields.get("run")?.split(".").filter(Boolean) ?? [];
  run.entries.length = 1;
  run.at = 0;
  while (/^\d+$/.test(choices[run.at]) && here().outcomes[choices[run.at] - 1]) {
    advance(choices[run.at] - 1);
  }
  const followed = run.at;
  moveTo(/^\d+$/.test(fields.get("at")) ? +fields.get("at") : followed);
  if (followed < choices.length) {
    notify(`The link does not fit this plan: step ${followed} has no outcome ${choices[followed]}.`);
  } else if (fields.has("check") && fields.get("check") !== runCheck()) {
    notify("The link was made for another plan. Its choices give a different run here.");
  }
}
