// The data that html.cpp writes into a page.

declare const Chart: typeof import("chart.js").Chart;

type Unit = "none" | "index" | "seconds" | "bytes" | "bandwidth" | "speed" | "percent";

/** From its first number up to, and without, its second. */
type Span = [number, number];

interface Labelled {
  value: number;
  label: string;
}

interface AxisData {
  label: string;
  unit: Unit;
  log: boolean;
  min: number;
  max: number;
  ticks: Labelled[];
  guides: Labelled[];
  categories: string[];
}

type PointData = [x: number, y: number | null, note?: string, spread?: [number, number]];

interface TraceData {
  label: string;
  colour: string;
  joined: boolean;
  dashes: number[];
  /** None, circle, square, triangle, diamond. */
  marker: number;
  /** Pixels added to its line and markers. */
  swell: number;
  points: PointData[];
  fitted: PointData[];
}

interface Framed {
  title: string;
  caption: string;
  wide: boolean;
}

interface PlotData extends Framed {
  kind: "chart";
  bars: boolean;
  x: AxisData;
  y: AxisData;
  /** Of the labels of `y.guides`, from 0 on the left to 1 on the right. */
  guidePlaces: { along: number; below: boolean }[];
  traces: TraceData[];
}

/** An estimate, or text that stands for an amount. */
interface Amount {
  value: number;
  bound?: number;
  range?: [number, number];
  text?: string;
}

type Entry = null | string | number | Amount;

interface ColumnData {
  heading: string;
  unit: Unit;
  meaning: string;
  digits: number;
  bar: boolean;
  /** Tells the rows apart. */
  key: boolean;
}

interface RowData {
  entries: Entry[];
  link: string;
}

interface TableData extends Framed {
  kind: "table";
  columns: ColumnData[];
  rows: RowData[];
}

/** NaN stands for no finite value. A layer is left out where it would repeat another. */
interface Layers<Values> {
  // A value for each box, row after row:
  largest: Values;
  /** Of the largest cell within its box: its rank times `boxSteps`, plus its step. */
  place?: Values;
  mean?: Values;
  /** The largest load of the row's busiest rank. */
  busiest?: Values;
  /** The largest distance between a decoded and an exact value. */
  error?: Values;
  // A value for each row of boxes:
  largestTotal: Values;
  meanTotal?: Values;
  /** Counted from the row's first rank. */
  busiestRank?: Values;
  /** The class that most of its ranks are in. */
  rankClass?: Values;
}

type LayerName = "largest" | "busiest" | "mean" | "error";

interface Cell {
  rank: number;
  step: number;
}

interface HeatMapData {
  kind: "heatMap";
  ranks: number;
  steps: number;
  boxRanks: number;
  boxSteps: number;
  unit: Unit;
  digits: number;
  /** Of a value's fraction. */
  bits: number;
  /** Such as "load" and "busiest rank". */
  value: string;
  topRank: string;
  exactCells: [rank: number, step: number][];
  accuracy: string;
  firstLayer: LayerName;
  /** The first is the busiest rank. */
  landmarks: { rank: number; reason: string }[];
  palette: string[];
  /** For one of two side by side; otherwise empty. */
  title: string;
  sharedRange: [low: number, usualHigh: number, high: number] | [];
  layers: Layers<string>;
}

type SliceData = [rank: number, began: number, ended: number, kind: number];

interface TimelineData extends Framed {
  kind: "timeline";
  ranks: Span;
  kinds: { name: string; isWait: boolean }[];
  palette: string[];
  slices: SliceData[];
  path: SliceData[];
}

interface WaitMapData extends Framed {
  kind: "waitMap";
  ranks: number;
  ranksARow: number;
  /** Row after row. */
  seconds: number[];
}

interface SectionData {
  heading: string;
  paragraphs: string[];
  id: string;
  folded: boolean;
  linkedFrom: string[];
  blocks: (PlotData | TableData | HeatMapData | TimelineData | WaitMapData)[];
}

interface PageData {
  tiles: { label: string; value: string; detail: string }[];
  sections: SectionData[];
}
