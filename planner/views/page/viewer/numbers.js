// Exact arithmetic, for running rules over numbers. A value is [numerator, denominator], as BigInts.

function ratio(top, bottom) {
  if (!bottom) return [0n, 1n]; // division by 0 gives 0, as in the task
  let [common, rest] = [bottom, top].map((x) => (x < 0n ? -x : x));
  while (rest) [common, rest] = [rest, common % rest];
  if (bottom < 0n) common = -common;
  return [top / common, bottom / common];
}

const parseValue = (text) => [...text.split("/").map(BigInt), 1n].slice(0, 2);
const plus = ([a, b], [c, d]) => ratio(a * d + c * b, b * d);
const times = ([a, b], [c, d]) => ratio(a * c, b * d);
const below = ([a, b], [c, d]) => a * d < c * b;
const roundedDown = ([a, b]) => [a / b - (a % b < 0n ? 1n : 0n), 1n];

const OPERATORS = {
  "*": times,
  "/": ([a, b], [c, d]) => ratio(a * d, b * c),
  "//": (x, y) => roundedDown(OPERATORS["/"](x, y)),
  "%": (x, y) => (y[0] ? plus(x, times([-y[0], y[1]], OPERATORS["//"](x, y))) : y),
  min: (x, y) => (below(y, x) ? y : x),
  max: (x, y) => (below(x, y) ? y : x),
};

// An expression is a constant and terms with their weights. `holds` tests a list of literals.
function compute([constant, terms], values, holds) {
  return terms.reduce((total, [term, weight]) => {
    let part = values[term];
    if (Array.isArray(term)) {
      const [sign, operands, condition] = term;
      const [x, y] = operands.map((operand) => compute(operand, values, holds));
      part = sign === "where" ? (holds(condition) ? x : y) : OPERATORS[sign](x, y);
    }
    return plus(total, times(parseValue(weight), part));
  }, parseValue(constant));
}

function valueText([top, bottom]) {
  if (bottom === 1n) return `${top}`;
  if (1000000n % bottom) return `${top}/${bottom}`;
  const digits = `${((top < 0n ? -top : top) * 1000000n) / bottom}`.padStart(7, "0");
  return `${top < 0n ? "-" : ""}${digits.slice(0, -6)}.${digits.slice(-6)}`.replace(/0+$/, "");
}
