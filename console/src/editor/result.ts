import type { Change, Column, Row } from "../api/gateway";

export const MOST_ROWS = 5000;
export const MOST_CHANGES = 1000;

const SIGNS = { INSERT: "+I", UPDATE_BEFORE: "-U", UPDATE_AFTER: "+U", DELETE: "-D" };

/** The table that a query's changes add up to. A stream keeps the newest rows, a batch the first. */
export class Result {
  /** By place, in the order in which the places were taken. */
  private readonly table = new Map<number, Row>();
  /** By a row's text, the places that hold it. */
  private readonly places = new Map<string, number[]>();
  /** The place of the last change, if that was a -U: its +U goes there. */
  private vacated?: number;
  private nextPlace = 0;
  private latest: Row[] = [];
  changeCount = 0;
  isCut = false;

  constructor(
    readonly columns: Column[],
    readonly isStream: boolean,
    readonly isText: boolean,
  ) {}

  get rows(): Row[] {
    return [...this.table].filter(([place]) => place !== this.vacated).map(([, row]) => row);
  }

  /** The newest first, each after its kind. */
  get changes(): Row[] {
    return this.latest.toReversed();
  }

  add(changes: Change[]): void {
    for (const change of changes) this.fold(change);
    if (!this.isStream) return;
    this.changeCount += changes.length;
    const signed = changes.slice(-MOST_CHANGES).map(({ kind, fields }) => [SIGNS[kind], ...fields]);
    this.latest = [...this.latest, ...signed].slice(-MOST_CHANGES);
  }

  private fold({ kind, fields }: Change): void {
    const reused = kind === "UPDATE_AFTER" ? this.vacated : undefined;
    if (this.vacated !== undefined && reused === undefined) this.table.delete(this.vacated);
    this.vacated = undefined;
    if (kind === "UPDATE_BEFORE" || kind === "DELETE") {
      this.vacated = this.unlist(fields);
      return;
    }
    if (reused === undefined && this.table.size >= MOST_ROWS) {
      this.isCut = true;
      if (!this.isStream) return;
      this.dropOldest();
    }
    const place = reused ?? this.nextPlace++;
    this.table.set(place, fields);
    const text = JSON.stringify(fields);
    if (!this.places.get(text)?.push(place)) this.places.set(text, [place]);
  }

  private dropOldest(): void {
    const [oldest] = this.table.values();
    this.table.delete((oldest && this.unlist(oldest)) ?? -1);
  }

  /** The first place that held the row; none if it has been dropped. */
  private unlist(row: Row): number | undefined {
    const text = JSON.stringify(row);
    const places = this.places.get(text);
    if (places?.length === 1) this.places.delete(text);
    return places?.shift();
  }
}
