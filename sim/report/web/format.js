// Numbers as unit.cpp spells them.

const PREFIXES = ["n", "µ", "m", "", "k", "M", "G", "T", "P"];
const SIZE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
const TYPED_DIGITS = 12;

/** @type {Partial<Record<Unit, [symbol: string, lowest: number, highest: number]>>} */
const PREFIXED = { seconds: ["s", -3, 0], bandwidth: ["B/s", 0, 5], speed: ["F", 0, 5] };

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @type {(value: number, digits: number, wholeBelow?: number) => string} */
function showNumber(value, digits, wholeBelow = Infinity) {
  const size = Math.abs(value);
  if (size >= Math.min(wholeBelow, 1e15) || (Number(size.toPrecision(digits)) < 1e-4 && size > 0)) {
    return value.toExponential(digits - 1).replace(/\.?0*e\+?/, "e");
  }
  const shown = size >= 10 ** (digits - 1) ? Math.round(size) : Number(size.toPrecision(digits));
  return (value < 0 ? "-" : "") + shown.toLocaleString("en-US", { maximumSignificantDigits: 17 });
}

/** @type {(bytes: number, digits: number) => string} */
function showSize(bytes, digits) {
  let power = 0;
  for (; power + 1 < SIZE_UNITS.length && Math.abs(bytes) >= 1024; ++power) {
    if (digits >= TYPED_DIGITS && bytes % 512 !== 0) {
      break;
    }
    bytes /= 1024;
  }
  return `${showNumber(bytes, digits)} ${SIZE_UNITS[power]}`;
}

/**
 * From `wholeBelow` on, not all digits before the point are known, and a number gets an exponent.
 * @type {(value: number, unit?: Unit, digits?: number, wholeBelow?: number) => string}
 */
export function show(value, unit = "none", digits = 3, wholeBelow = Infinity) {
  if (!Number.isFinite(value)) {
    return "no value";
  }
  if (unit === "index") {
    return String(value);
  }
  if (unit === "percent") {
    return `${showNumber(100 * value, digits)}%`;
  }
  if (unit === "bytes") {
    return showSize(value, digits);
  }
  const prefixed = PREFIXED[unit];
  if (!prefixed) {
    return showNumber(value, digits, wholeBelow);
  }
  const [symbol, lowest, highest] = prefixed;
  const size = value === 0 ? 1 : Number(Math.abs(value).toPrecision(digits));
  const power = clamp(Math.floor(Math.log10(size) / 3), lowest, highest);
  return `${showNumber(value / 1000 ** power, digits, wholeBelow)} ${PREFIXES[power + 3]}${symbol}`;
}

/**
 * Such as "rank 5" or "steps 0–63".
 * @type {(noun: string, span: Span) => string}
 */
export function showSpan(noun, [begin, end]) {
  return end - begin === 1 ? `${noun} ${begin}` : `${noun}s ${begin}–${end - 1}`;
}

/** @type {(value: number, map: HeatMapData) => string} */
export const showCell = (value, { unit, digits, bits }) => show(value, unit, digits, 2 ** (bits + 1));
