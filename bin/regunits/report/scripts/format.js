// Values as a reader, or a spreadsheet, should see them.

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

export function number(value) {
  if (Number.isNaN(value)) return "";
  const size = Math.abs(value);
  if (size >= 100 || Number.isInteger(value)) return WHOLE.format(value + 0).replace("-", "−");
  const text = size < 0.001 ? value.toExponential(1) : String(Number(value.toPrecision(3)));
  return text.replace(/^-/, "−");
}

export function bases(value) {
  if (Number.isNaN(value)) return "";
  if (Math.abs(value) < 1000) return `${number(value)} bp`;
  return `${number(Number((value / 1000).toFixed(1)))} kb`;
}

export function share(value) {
  return Number.isNaN(value) ? "" : `${number(100 * value)}%`;
}

/** Counted from 1, as genome browsers do. */
export function place({ chrom, start, end }) {
  return `${chrom}:${number(start + 1)}${end > start + 1 ? `-${number(end)}` : ""}`;
}

export function counted(n, noun) {
  return `${n ? number(n) : "no"} ${noun}${n === 1 ? "" : "s"}`;
}

export function capitalised(text) {
  return text[0].toUpperCase() + text.slice(1);
}

/** Cut in the middle, since names often differ at their ends. */
export function short(text, most) {
  const tail = Math.floor(most / 3);
  return text.length <= most ? text : `${text.slice(0, most - tail - 1)}…${text.slice(-tail)}`;
}

// What a spreadsheet would take for a formula. The rule is that of io/columns.py.
const FORMULA = /^'*(?!-(?:\d+\.?\d*(?:e[-+]?\d+)?|inf)$)(?:[=@\t\r]|[-+].)/s;

function field(value) {
  if (typeof value === "number") {
    return Number.isNaN(value) ? "" : String(Number(value.toPrecision(15)));
  }
  const text = FORMULA.test(value) ? `'${value}` : value;
  return /[\t"\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function tsv(rows) {
  return rows.map((row) => `${row.map(field).join("\t")}\n`).join("");
}
