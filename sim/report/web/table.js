import { card, element } from "#page/dom.js";
import { show } from "#page/format.js";
import { filterOf } from "#page/table_filter.js";

const FIRST_ROWS = 12;
const MORE_ROWS = 500;
/** Text of more letters may wrap. */
const LONG_TEXT = 36;
/** With more, long text is cut short, since wrapping it out of sight would only make the rows tall. */
const MANY_COLUMNS = 8;

/** Of a table's width, that the columns which stay in view may take. */
const MOST_PINNED = 0.6;

const collator = new Intl.Collator("en", { numeric: true });

/** @type {(entry: Entry | undefined) => number | string | null} */
const valueOf = (entry) => (entry && typeof entry === "object" ? entry.value : (entry ?? null));

/** @type {(entry: Entry | undefined) => Partial<Amount>} */
function amountOf(entry) {
  return typeof entry === "object"
    ? (entry ?? {})
    : { [typeof entry === "string" ? "text" : "value"]: entry };
}

/** @type {(entry: Entry | undefined, column: ColumnData) => import("#page/table_filter.js").Seen} */
function seen(entry, { unit, digits }) {
  const { value = null, text } = amountOf(entry);
  return { value, text: text ?? (value === null ? "" : show(value, unit, digits)) };
}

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
function drawCell(entry, column, largest, link) {
  const { unit, bar } = column;
  const { value, text = "", bound = 0, range } = amountOf(entry);
  if (value === undefined || text) {
    const className = text.includes("\n") ? "long lines" : "long";
    return element("td", text.length > LONG_TEXT || text.includes("\n") ? { className, title: text } : {}, [
      link ? element("a", { href: `#${link}` }, [text]) : text,
    ]);
  }
  const cell = element("td", { className: bar ? "number barred" : "number", title: String(value) }, [
    seen(entry, column).text,
  ]);
  if (range) {
    cell.append(element("small", {}, [` (${range.map((end) => show(end, unit, 2)).join(" to ")})`]));
  } else if (bound > 0) {
    cell.append(element("small", {}, [` ± ${show(bound, unit, 2)}`]));
  }
  if (bar) {
    cell.style.setProperty("--share", String(largest > 0 ? Math.max(value / largest, 0) : 0));
  }
  return cell;
}

/**
 * Keeps the key columns, or else the first, in view while the others scroll.
 * @type {(grid: HTMLTableElement, columns: ColumnData[], room: number) => void}
 */
function pinColumns(grid, columns, room) {
  const keys = [...columns.keys()].filter((index) => columns[index].key);
  const widths = [...grid.rows[0].cells].map((cell) => cell.getBoundingClientRect().width);
  let left = 0;
  for (const index of keys.length > 0 ? keys : [0]) {
    const fits = left + widths[index] <= MOST_PINNED * room;
    for (const { cells } of grid.rows) {
      cells[index].classList.toggle("pinned", fits);
      cells[index].style.left = fits ? `${left}px` : "";
    }
    left += fits ? widths[index] : 0;
  }
}

/** @param {TableData} table */
export function drawTable(table) {
  const rows = [...table.rows];
  // -Infinity for a column without numbers.
  const largest = table.columns.map((_, column) =>
    rows.reduce((most, row) => {
      const { value = -Infinity, text } = amountOf(row.entries[column]);
      return text ? most : Math.max(most, value);
    }, -Infinity),
  );
  // A list of keys and values is always whole.
  const isLong = rows.length > 2 * FIRST_ROWS && table.columns.length > 2;
  let limit = isLong ? FIRST_ROWS : rows.length;
  const body = element("tbody");
  const filter = element("input", {
    type: "search",
    placeholder: "Filter rows",
    ariaLabel: "Filter rows",
    title: "Words, numbers, or column=value; < and > work too",
  });
  const none = element("span", { className: "view", ariaLive: "polite" });
  const more = element("button");
  const scroller = element("div", { className: "scroller" });
  /** @type {Map<RowData, import("#page/table_filter.js").Seen[]> | undefined} */
  let texts;

  function matches() {
    if (filter.value.trim() === "") {
      return rows;
    }
    texts ??= new Map(
      rows.map((row) => [row, table.columns.map((column, index) => seen(row.entries[index], column))]),
    );
    const wanted = filterOf(filter.value, table.columns, [...texts.values()]);
    return rows.filter((row) => wanted(texts?.get(row) ?? []));
  }

  function fill() {
    const matching = matches();
    none.textContent = matching.length > 0 ? "" : `No row matches “${filter.value.trim()}”.`;
    const drawRow = (/** @type {RowData} */ { entries, link }) =>
      element(
        "tr",
        {},
        table.columns.map((column, index) => {
          const cell = drawCell(entries[index], column, largest[index], index ? "" : link);
          cell.dataset.heading = column.heading;
          return cell;
        }),
      );
    body.replaceChildren(...matching.slice(0, limit).map(drawRow));
    more.hidden = matching.length <= limit;
    more.textContent = `Show ${show(Math.min(MORE_ROWS, matching.length - limit))} more of ${show(matching.length)}`;
    arrange();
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

  const grid = element("table", { className: headings.length > MANY_COLUMNS ? "dense" : "" }, [
    element("thead", {}, [element("tr", {}, headings)]),
    body,
  ]);
  const arrange = () => {
    // A few columns that the window would cut off stand one under another instead.
    grid.classList.remove("stacked");
    const stacks = headings.length <= MANY_COLUMNS && grid.offsetWidth > scroller.clientWidth + 1;
    grid.classList.toggle("stacked", stacks);
    pinColumns(grid, table.columns, stacks ? 0 : scroller.clientWidth);
  };
  scroller.append(grid);
  fill();
  new ResizeObserver(() => requestAnimationFrame(arrange)).observe(scroller);
  const hasFilter = isLong || (rows.length > 1 && table.columns.some(({ key }) => key));
  const tools = hasFilter ? [element("div", { className: "tools" }, [filter, none, more])] : [];
  return card(table, [scroller, ...tools]);
}
