/** The objects of docs/routes.md. */

export interface Copy {
  rows: number;
  estimate: number;
  tables: number;
}

export interface Job {
  id: string;
  name: string;
  kind: "sql" | "sync";
  state: "starting" | "running" | "restarting" | "stopping" | "stopped" | "finished" | "failed";
  waiting: boolean;
  interval_ms: number;
  min_pause_ms: number;
  created_ms: number;
  started_ms: number | null;
  retry_ms: number | null;
  restarts: number;
  failure: { message: string; fix: string | null; time_ms: number; current: boolean } | null;
  warnings: number;
  lag_ms: number | null;
  rows: number;
  rows_per_second: number;
  copy: Copy | null;
}

export interface JobTable {
  name: string;
  phase: string | null;
  copy: Copy | null;
  rows: number;
  commits: number;
  commit_ms: number | null;
  last_commit_ms: number | null;
  files: number | null;
}

export interface JobEvent {
  time_ms: number;
  kind: "info" | "schema" | "warning" | "error";
  text: string;
}

export interface JobDetails extends Job {
  script: string;
  tables: JobTable[];
  events: JobEvent[];
  samples: { time_ms: number; lag_ms: number | null; rows_per_second: number }[];
}

export type Mode = "batch" | "streaming";

/** Where a script starts. */
export interface Place {
  catalog: string;
  database: string;
  mode: Mode;
}

export interface DraftSummary {
  id: string;
  name: string;
  updated_ms: number;
}

export interface StoredDraft extends DraftSummary {
  script: string;
  catalog: string | null;
  database: string | null;
  mode: string | null;
  secrets?: string[];
}

export interface Verdict {
  statements: number;
  job_count: number;
  synced_tables: string[];
  warnings: string[];
}

export interface Deployment extends Verdict {
  jobs: string[];
}

export interface Secret {
  name: string;
  updated_ms: number;
  jobs: string[];
  catalogs: string[];
}

export interface Catalog {
  name: string;
  comment: string | null;
  options: Record<string, string>;
}

export interface About {
  version: string;
  warehouse: string;
  catalog: string;
}
