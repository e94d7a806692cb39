// The reader's run: entries of {place, outcome, choice}, where `outcome` is what led to the place
// and `choice` is its number. Going back only moves `at`, so the rest of the run is kept.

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

function restart() {
  run.entries.length = 1;
  moveTo(0);
}

// Go to a step, or else along one of these ways. No part of the run is ever dropped for another
// branch's unless the reader asks for that. Says whether it got there.
function visit(step, ways) {
  const { entries, at } = run, stepAt = (index) => entries[index]?.place.step;
  const starts = new Map(ways?.toReversed() ?? [[step, []]]); // and how to go on from each
  const fits = ({ choice }, index) =>
    ways ? ways.some((way) => way[0] === stepAt(index - 1) && way[1] === choice) : stepAt(index) === step;
  const routeFrom = (index) => {
    const found = world.route(stepAt(index), starts);
    return found?.choices.concat(starts.get(found.end));
  };
  const again = ways && starts.has(stepAt(at)) ? 1 : 0; // round a loop once more
  const later = entries.findIndex((entry, index) => index >= at + again && fits(entry, index));
  const earlier = entries.findLastIndex((entry, index) => index < at && fits(entry, index));
  const onward = routeFrom(at);
  if (later >= 0) moveTo(later);
  else if (earlier >= 0 && !(ways && onward)) moveTo(earlier);
  else if (onward && !departs(at, onward)) moveTo(at, onward);
  else if (routeFrom(entries.length - 1)) moveTo(entries.length - 1, routeFrom(entries.length - 1));
  else {
    const leading = world.stepsLeadingTo(starts.keys());
    const fork = entries.findLastIndex(({ place }) => leading.has(place.step));
    const offer = button(`Change the run from step ${fork}`, () => moveTo(fork, routeFrom(fork)));
    notify("That is on another branch, so your run is kept.", offer);
    return false;
  }
  return true;
}

// Whether these choices would replace a part of the run that the reader has gone back over.
function departs(from, choices) {
  return choices.some((choice, count) => choice !== (run.entries[from + count + 1]?.choice ?? choice));
}

function linkFields() {
  const choices = run.entries.slice(1).map(({ choice }) => choice + 1);
  return { run: choices.join("."), ...(run.at < choices.length && { at: run.at }) };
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
  }
}
