// Finds rows by what a reader sees in them: "256", "bgl 1,024", "ranks=256" or "ratio>20".

/** @typedef {{ text: string, value: number | null }} Seen */

/** @type {(text: string) => string} */
const plain = (text) => text.toLowerCase().replace(/(?<=\d),(?=\d{3})/g, "");

/** @type {(text: string) => boolean} */
const isNumber = (text) => text !== "" && Number.isFinite(Number(text));

/**
 * A number matches whole, so that 256 is neither in 2560 nor in a hash.
 * @type {(cell: Seen, word: string) => boolean}
 */
function holds({ text, value }, word) {
  if (isNumber(word)) {
    return (
      value === Number(word) ||
      plain(text)
        .split(/[^\p{L}\d.]+/u)
        .includes(word)
    );
  }
  return plain(text).replaceAll(" ", "").includes(word);
}

/** @type {Record<string, (cell: Seen, word: string) => boolean>} */
const RELATIONS = {
  "=": ({ text, value }, word) =>
    (isNumber(word) && value === Number(word)) || plain(text).replaceAll(" ", "") === word,
  "<": ({ value }, word) => value !== null && value < Number(word),
  ">": ({ value }, word) => value !== null && value > Number(word),
};

/** @type {(word: string, columns: ColumnData[], rows: Seen[][]) => (row: Seen[]) => boolean} */
function testOf(word, columns, rows) {
  const [, name, relation, wanted] = /^(.+?)([=<>])(.+)$/.exec(word) ?? [];
  const named = [...columns.keys()].filter((index) =>
    `.${plain(columns[index].heading).replaceAll(" ", "_")}`.endsWith(`.${name}`),
  );
  if (relation && named.length > 0) {
    return (row) => named.some((index) => RELATIONS[relation](row[index], wanted));
  }
  // What names a case is not looked for among its results.
  const inKeys = (/** @type {Seen[]} */ row) =>
    row.some((cell, index) => columns[index].key && holds(cell, word));
  return rows.some(inKeys) ? inKeys : (row) => row.some((cell) => holds(cell, word));
}

/** @type {(query: string, columns: ColumnData[], rows: Seen[][]) => (row: Seen[]) => boolean} */
export function filterOf(query, columns, rows) {
  const words =
    plain(query)
      .replace(/\s*([=<>])\s*/g, "$1")
      .match(/\S+/g) ?? [];
  const tests = words.map((word) => testOf(word, columns, rows));
  return (row) => tests.every((test) => test(row));
}
