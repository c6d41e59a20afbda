/** What may stand inside an element. Text always becomes a text node. */
type Child = Node | string | number | false | null | undefined | Child[];

/** One showing of a page. */
interface PageContext {
  /** The parts of the address after the page's name. */
  path: string[];
  /** The choices in the address. */
  options: URLSearchParams;
  /** Aborted when the user leaves. */
  signal: AbortSignal;
}

/** A colour with a meaning, and the class that gives it. */
type Tone = "good" | "warn" | "bad" | "busy" | "idle";

interface Column<T> {
  title: string;
  cell: (row: T) => Child;
  numeric?: boolean;
}

interface ChartModel {
  /** Says what it shows, for those who cannot see it. */
  label: string;
  /** Milliseconds since 1970 in ascending order, or the names of categories. */
  x: number[] | string[];
  series: { label: string; values: (number | null | undefined)[]; dashed?: boolean }[];
  format: (value: number) => string;
  bars?: boolean;
  /** Lets the axis follow the values, where it would otherwise start at zero. */
  zoomed?: boolean;
  height?: number;
}
