/** Sessions and statements, in the protocol of Flink's SQL Gateway. */
import { asFault, request } from "./http";

export type Row = (string | null)[];

export interface Column {
  name: string;
  logicalType: { type: string };
}

export interface Change {
  kind: "INSERT" | "UPDATE_BEFORE" | "UPDATE_AFTER" | "DELETE";
  fields: Row;
}

export interface Page {
  resultType: "NOT_READY" | "PAYLOAD" | "EOS";
  resultKind?: "SUCCESS" | "SUCCESS_WITH_CONTENT";
  isQueryResult?: boolean;
  jobID?: string;
  /** These and the rest are Silt's additions. */
  isStream?: boolean;
  isText?: boolean;
  inserted?: number;
  updated?: number;
  deleted?: number;
  results?: { columns: Column[]; data: Change[] };
  warnings?: string[];
}

export interface Rows {
  columns: Column[];
  rows: Row[];
}

/** A statement that was told to stop. A write may have committed all the same. */
export class Cancelled extends Error {
  constructor(readonly status: string) {
    super("The statement was cancelled");
  }
}

const HEARTBEAT_MS = 60_000;
const LONGEST_PAUSE_MS = 250;

const sessions = new Set<Session>();

addEventListener("pagehide", () => {
  for (const session of sessions) session.close();
});
setInterval(() => {
  for (const session of sessions) session.isAlive().catch(ignore);
}, HEARTBEAT_MS);

/** What cannot be closed now is closed by the service once it is idle. */
function ignore() {}

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export class Session {
  private constructor(private readonly path: string) {
    sessions.add(this);
  }

  static async open(properties: Record<string, string>): Promise<Session> {
    const body = { sessionName: "console", properties };
    const { sessionHandle } = await request<{ sessionHandle: string }>("POST", "v2/sessions", body);
    return new Session(`v2/sessions/${sessionHandle}`);
  }

  /** A session ends when the service does, or has not heard of it for long. */
  async isAlive(): Promise<boolean> {
    if (!sessions.has(this)) return false;
    try {
      await request("POST", `${this.path}/heartbeat`);
    } catch (error) {
      if (asFault(error).status !== 404) throw error;
      sessions.delete(this);
    }
    return sessions.has(this);
  }

  close(): void {
    if (!sessions.delete(this)) return;
    request("DELETE", this.path, undefined, { keepalive: true }).catch(ignore);
  }

  /** The statement is cancelled when the signal fires, or the caller stops reading. */
  async *pages(statement: string, signal?: AbortSignal): AsyncGenerator<Page> {
    signal?.throwIfAborted();
    const { operationHandle } = await request<{ operationHandle: string }>(
      "POST",
      `${this.path}/statements`,
      { statement },
    );
    const operation = `${this.path}/operations/${operationHandle}`;
    try {
      for (let token = 0, pauseMs = 5; ; ) {
        const path = `${operation}/result/${token}?rowFormat=PLAIN_TEXT`;
        const page = await request<Page>("GET", path, undefined, { signal });
        yield page;
        if (page.resultType === "EOS") return;
        if (page.resultType === "PAYLOAD") token++;
        if (page.results?.data.length) continue;
        await pause(pauseMs);
        pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS);
      }
    } catch (error) {
      if (!signal?.aborted) throw error;
      throw new Cancelled(
        (await request<{ status: string }>("POST", `${operation}/cancel`)).status,
      );
    } finally {
      if (sessions.has(this)) await request("DELETE", `${operation}/close`).catch(ignore);
    }
  }

  /** For a statement that ends, with few rows. */
  async query(statement: string, signal?: AbortSignal): Promise<Rows> {
    const all: Rows = { columns: [], rows: [] };
    for await (const { results } of this.pages(statement, signal)) {
      if (results?.columns.length) all.columns = results.columns;
      for (const change of results?.data ?? []) all.rows.push(change.fields);
    }
    return all;
  }
}

export const firstColumn = ({ rows }: Rows) => rows.map((row) => row[0] ?? "");
