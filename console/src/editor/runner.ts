/** Runs a draft's statements, one after the other, in a session that lasts between selections. */
import { Cancelled, firstColumn, type Page, Session } from "../api/gateway";
import { asFault, Fault } from "../api/http";
import { MODE_KEY, service } from "../api/service";
import type { Place } from "../api/types";
import { plural } from "../lib/format";
import { quoteName, quoteText, withoutLeadingComments } from "../lib/sql";
import { Store } from "../lib/store";
import { Result } from "./result";

export interface Step {
  /** The statement with the comments before it, and where that starts in what was run. */
  text: string;
  offset: number;
  state: "running" | "done" | "stopped" | "failed";
  warnings: string[];
  note?: string;
  jobId?: string;
  result?: Result;
  elapsedMs?: number;
}

const SHOW_EVERY_MS = 100;
const EXIT = /^(exit|quit)\s*(;|$)/i;
const MAY_MOVE = /\b(use|set|reset)\b/i;

async function placeOf(session: Session): Promise<Place> {
  const [catalog = ""] = firstColumn(await session.query("SHOW CURRENT CATALOG"));
  const [database = ""] = firstColumn(await session.query("SHOW CURRENT DATABASE"));
  const mode = (await session.query("SET")).rows.find(([key]) => key === MODE_KEY)?.[1];
  return { catalog, database, mode: mode?.toLowerCase() === "batch" ? "batch" : "streaming" };
}

function absorb(step: Step, page: Page): void {
  step.warnings.push(...(page.warnings ?? []));
  if (!page.results) return;
  const change = (["inserted", "updated", "deleted"] as const).find((key) => key in page);
  if (change) {
    step.note = `${plural(page[change] ?? 0, "row")} ${change}`;
  } else if (page.jobID && !page.isQueryResult) {
    step.jobId = page.jobID;
  } else if (page.resultKind !== "SUCCESS") {
    step.result ??= new Result(page.results.columns, !!page.isStream, !!page.isText);
    step.result.add(page.results.data);
  }
}

export class Runner extends Store {
  steps: Step[] = [];
  /** Counts the runs. */
  round = 0;
  /** Whether the session had ended without being told to, so that this run has a new one. */
  lostSession = false;
  private session?: Session;
  private control?: AbortController;
  private timer?: number;

  get isRunning(): boolean {
    return !!this.control;
  }

  get isStopping(): boolean {
    return !!this.control?.signal.aborted;
  }

  stop(): void {
    this.control?.abort();
    this.changed();
  }

  close(): void {
    this.session?.close();
    this.session = undefined;
  }

  /**
   * A part of a script goes on in the session of the last run, and `onMove` hears where its USE and
   * SET statements lead. A fault's position is in the last step, or in the script if there is none.
   */
  async run(script: string, place: Place, part?: { onMove(place: Place): void }): Promise<void> {
    this.control = new AbortController();
    const { signal } = this.control;
    this.steps = [];
    this.round++;
    this.changed();
    try {
      const { statements } = await service.split(script);
      if (!statements.length) throw new Fault({ message: "There is no statement to run" });
      if (!part) this.close();
      const session = await this.sessionAt(place);
      let offset = 0;
      for (const text of statements) {
        if (signal.aborted || EXIT.test(withoutLeadingComments(text))) break;
        const step: Step = { text, offset, state: "running", warnings: [] };
        await this.execute(session, step, signal);
        if (part && !step.result && MAY_MOVE.test(text)) part.onMove(await placeOf(session));
        offset += text.length;
      }
    } finally {
      this.control = undefined;
      this.changed();
    }
  }

  private async sessionAt({ catalog, database, mode }: Place): Promise<Session> {
    this.lostSession = !!this.session && !(await this.session.isAlive());
    if (this.lostSession || !this.session) this.session = await Session.open({});
    const { session } = this;
    try {
      await session.query(`USE ${quoteName(catalog, database)}`);
      await session.query(`SET ${quoteText(MODE_KEY)} = ${quoteText(mode)}`);
    } catch (error) {
      const fault = asFault(error);
      const fix = "choose another catalog or database above the script";
      throw fault.isPassing ? fault : new Fault({ message: fault.message, fix });
    }
    return session;
  }

  private async execute(session: Session, step: Step, signal: AbortSignal): Promise<void> {
    const started = performance.now();
    this.steps.push(step);
    this.changed();
    try {
      for await (const page of session.pages(step.text, signal)) {
        absorb(step, page);
        if (step.result?.isCut && !step.result.isStream) break;
        this.changedSoon();
      }
      step.state = "done";
    } catch (error) {
      step.state = error instanceof Cancelled ? "stopped" : "failed";
      if (!(error instanceof Cancelled)) throw error;
      if (error.status === "FINISHED" && !step.result)
        step.note = "It had finished before the stop";
      if (error.status === "RUNNING") step.note = "It is still ending, and may take effect";
    } finally {
      step.elapsedMs = performance.now() - started;
    }
  }

  private changedSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.changed();
    }, SHOW_EVERY_MS);
  }
}
