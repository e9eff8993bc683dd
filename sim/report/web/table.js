import { card, element } from "#page/dom.js";
import { show } from "#page/format.js";

const FIRST_ROWS = 12;
const MORE_ROWS = 500;
/** Text of more letters may wrap. */
const LONG_TEXT = 36;
/** With more, long text is cut short, since wrapping it out of sight would only make the rows tall. */
const MANY_COLUMNS = 8;

const collator = new Intl.Collator("en", { numeric: true });

/** @type {(entry: Entry | undefined) => number | string | null} */
const valueOf = (entry) => (Array.isArray(entry) ? entry[0] : (entry ?? null));

/**
 * Numbers come before text, and empty cells last in either direction.
 * @type {(column: number, direction: number) => (one: RowData, other: RowData) => number}
 */
const byColumn = (column, direction) => (one, other) => {
  const [a, b] = [valueOf(one.entries[column]), valueOf(other.entries[column])];
  if (typeof a === "number" && typeof b === "number") {
    return direction * (a - b);
  }
  if (typeof a === "string" && typeof b === "string") {
    return direction * collator.compare(a, b);
  }
  const kinds = ["number", "string", "object"];
  return kinds.indexOf(typeof a) - kinds.indexOf(typeof b);
};

/** @type {(entry: Entry | undefined, column: ColumnData, largest: number, link: string) => HTMLElement} */
function drawCell(entry, { unit, digits, bar }, largest, link) {
  const value = valueOf(entry);
  if (typeof value !== "number") {
    const text = value ?? "";
    return element("td", text.length > LONG_TEXT ? { className: "long", title: text } : {}, [
      link ? element("a", { href: `#${link}` }, [text]) : text,
    ]);
  }
  const cell = element("td", { className: bar ? "number barred" : "number", title: String(value) }, [
    show(value, unit, digits),
  ]);
  if (Array.isArray(entry) && entry[1] > 0) {
    cell.append(element("small", {}, [` ± ${show(entry[1], unit, 2)}`]));
  }
  if (bar) {
    cell.style.setProperty("--share", String(largest > 0 ? Math.max(value / largest, 0) : 0));
  }
  return cell;
}

/** @param {TableData} table */
export function drawTable(table) {
  const rows = [...table.rows];
  // -Infinity for a column without numbers.
  const largest = table.columns.map((_, column) =>
    rows.reduce((most, row) => {
      const value = valueOf(row.entries[column]);
      return typeof value === "number" ? Math.max(most, value) : most;
    }, -Infinity),
  );
  // A list of keys and values is always whole.
  const isLong = rows.length > 2 * FIRST_ROWS && table.columns.length > 2;
  let limit = isLong ? FIRST_ROWS : rows.length;
  const body = element("tbody");
  const filter = element("input", { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows" });
  const more = element("button");

  function fill() {
    const words = filter.value.toLowerCase().split(/\s+/);
    const matching = rows.filter((row) => {
      const text = row.entries.join("\n").toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const drawRow = (/** @type {RowData} */ { entries, link }) =>
      element(
        "tr",
        {},
        table.columns.map((column, index) =>
          drawCell(entries[index], column, largest[index], index ? "" : link),
        ),
      );
    body.replaceChildren(...matching.slice(0, limit).map(drawRow));
    more.hidden = matching.length <= limit;
    more.textContent = `Show ${show(Math.min(MORE_ROWS, matching.length - limit))} more of ${show(matching.length)}`;
  }

  const headings = table.columns.map(({ heading, meaning, bar }, column) => {
    const kind = largest[column] === -Infinity ? "" : "number";
    // A dotted key may break after each dot.
    const pieces = heading.split(/(?<=\.)/).flatMap((piece) => [piece, element("wbr")]);
    const button = element("button", { title: meaning }, pieces);
    const cell = element("th", { className: bar ? "number barred" : kind, scope: "col" }, [button]);
    button.onclick = () => {
      const ascending = cell.ariaSort !== "ascending";
      headings.forEach((other) => (other.ariaSort = null));
      cell.ariaSort = ascending ? "ascending" : "descending";
      rows.sort(byColumn(column, ascending ? 1 : -1));
      fill();
    };
    return cell;
  });
  filter.oninput = fill;
  more.onclick = () => {
    limit += MORE_ROWS;
    fill();
  };
  fill();

  const grid = element("table", { className: headings.length > MANY_COLUMNS ? "dense" : "" }, [
    element("thead", {}, [element("tr", {}, headings)]),
    body,
  ]);
  const tools = isLong ? [element("div", { className: "tools" }, [filter, more])] : [];
  return card(table, [element("div", { className: "scroller" }, [grid]), ...tools]);
}
