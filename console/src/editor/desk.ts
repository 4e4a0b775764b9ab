/** The drafts that are open, in memory alone: one that is not saved may hold a password. */
import type { Place } from "../api/types";
import { go } from "../app/route";
import { Store } from "../lib/store";
import { Draft } from "./draft";

class Desk extends Store {
  /** By what names them in the URL: a draft's id, or a key of this page for one never saved. */
  readonly drafts = new Map<string, Draft>();
  last?: string;
  private made = 0;

  add(key: string, draft: Draft): Draft {
    this.drafts.set(key, draft);
    draft.watch(() => this.changed());
    draft.runner.watch(() => this.changed());
    this.changed();
    return draft;
  }

  /** Gives its key. */
  create(place: Place, script?: string): string {
    const key = `new-${++this.made}`;
    const draft = this.add(key, new Draft(place, script));
    if (this.made > 1) draft.name += ` ${this.made}`;
    return key;
  }

  rekey(key: string, to: string): void {
    const draft = this.drafts.get(key);
    if (draft) this.drafts.set(to, draft);
    if (key !== to) this.drafts.delete(key);
  }

  remove(key: string): void {
    const draft = this.drafts.get(key);
    draft?.runner.stop();
    draft?.runner.close();
    this.drafts.delete(key);
    if (this.last === key) this.last = undefined;
  }

  /** Only the draft on show, and those that are running, keep their sessions. */
  show(key: string): void {
    this.last = key;
    for (const [other, { runner }] of this.drafts) {
      if (other !== key && !runner.isRunning) runner.close();
    }
  }
}

export const desk = new Desk();

export const openInEditor = (place: Place, script?: string) =>
  go("editor", desk.create(place, script));

addEventListener("beforeunload", (event) => {
  if ([...desk.drafts.values()].some((draft) => draft.isUnsaved)) event.preventDefault();
});
