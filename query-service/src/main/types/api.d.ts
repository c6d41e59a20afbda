// What the dashboard reads of the HTTP API, which docs/http.md describes. Times and durations are text.

/** An end that is null has no limit. */
interface Span {
  start: string | null;
  end: string | null;
}

interface TableStatus {
  name: string;
  kind: "raw" | "derived" | "merge";
  state: "current" | "stale" | "failing" | "paused";
  description: string | null;
  error: string | null;
  version: number;
  rows: number;
  objects: number;
  bytes: number;
  freshness: string | null;
  safeEdge: string | null;
  updatedAt: string | null;
  reads: Record<string, { before: string; after: string }>;
  unboundedBy: Record<string, string>;
  sources: string[];
  dependents: string[];
  time: string | null;
  partition: string | null;
  priority: number;
  target: string | null;
  building: boolean;
  held: boolean;
  stateRows: number | null;
  stateBytes: number | null;
  files: { loaded: number; failed: number; retracted: number; rejectedRows: number; lateRows: number } | null;
  topic: { name: string; lag: number; partitions: { partition: number; nextOffset: number; lag: number }[] } | null;
}

interface DefinitionProblem {
  table: string;
  file: string;
  line: number;
  message: string;
}

interface TableListing {
  tables: TableStatus[];
  problems: DefinitionProblem[];
}

interface TableDetail extends TableStatus {
  columns: { name: string; type: string; description?: string }[];
  definition: string;
  problems: DefinitionProblem[];
  keep: string | null;
  oldest: string | null;
  revision: number;
  stale: Span[];
  frozen: Span[];
  failing: (Span & { error: string })[];
}

interface Partitions {
  partitions: (Span & { stamp: number })[];
  objects: (Span & { rows: number; bytes: number })[];
  truncated: boolean;
}

interface Commit {
  version: number;
  at: string;
  kind: string;
  ranges: Span[];
  newestRow: string | null;
  work: { method: string; rowsRead: number; rowsWritten: number; queuedMs: number; ranMs: number } | null;
}

interface Alert {
  kind: string;
  table: string | null;
  subject: string | null;
  state: "raised" | "cleared";
  message: string;
  raisedAt: string;
}

interface Schedule {
  load: { tracks: number; busyTracks: number; utilisation: number; waiting: number; longestWait: string };
  workers: { tracks: number; running: (Span & { table: string | null; kind: string; ran: string })[] }[];
  queue: { table: string; waited: string }[];
  tables: { table: string; priority: number; tracks: number; busySeconds: number }[];
}

interface Explanation {
  waitsOn: string;
  cause: string;
  reason: string;
  behindSince: string | null;
  expectedWait: string | null;
}

interface Pattern {
  values: Record<string, unknown>;
  confidence: number;
  units: number;
  violations: number;
}

interface CheckResult {
  id: string;
  kind: string;
  checkedAt: string;
  state: "passed" | "failed" | "empty" | "error";
  ranges: Span[];
  confidence: number | null;
  threshold: number;
  units: number;
  violations: number;
  message: string;
  tableau: { patterns: Pattern[]; complete: boolean } | null;
  examples: Row[];
}

interface CheckStatus {
  table: string;
  check: string;
  kind: string;
  state: "waiting" | "passing" | "failing" | "holding" | "error";
  latest: CheckResult | null;
  failures: CheckResult[];
}

interface Finding extends Span {
  table: string;
  kind: string;
  sources: string[];
  sourceCount: number;
  detail: string;
}

interface WarehouseEvent {
  type: string;
  subject: string;
  time: string;
  data: Row;
}

/** A row of a query's answer, by column name. */
type Row = Record<string, any>;
