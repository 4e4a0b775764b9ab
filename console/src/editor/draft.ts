/** A script that is open. It keeps its text, history and results while other views are shown. */
import { setDiagnostics } from "@codemirror/lint";
import { Text } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { asFault, Fault } from "../api/http";
import { service } from "../api/service";
import type { Deployment, Place, StoredDraft, Verdict } from "../api/types";
import { Store } from "../lib/store";
import { forgetNames } from "./completion";
import { Runner } from "./runner";
import { setup } from "./setup";

/** What the last thing that the user asked for came to. */
export interface Outcome {
  fault?: Fault;
  verdict?: Verdict | Deployment;
  /** Those that saving has made of passwords. */
  secrets?: string[];
}

const DEFINES = /\b(create|alter|drop|replace)\b/i;

const textOf = (script: string) => Text.of(script.split(/\r\n?|\n/));

/** The service counts characters, and JavaScript their UTF-16 units. */
function offsetIn(text: string, line: number, column: number): number {
  const lines = text.split("\n", line);
  const last = [...(lines.pop() ?? "")].slice(0, column - 1).join("");
  return lines.reduce((sum, each) => sum + each.length + 1, last.length);
}

export class Draft extends Store {
  id?: string;
  name = "Untitled";
  outcome: Outcome = {};
  isValidating = false;
  /** Counts the runs and deployments that may have changed what the catalogs hold. */
  changes = 0;
  readonly runner = new Runner();
  view: EditorView;
  private saved: { text: Text; place: Place };

  constructor(
    public place: Place,
    script = "",
  ) {
    super();
    this.view = new EditorView({
      doc: textOf(script),
      extensions: [
        setup(() => this.place),
        EditorView.updateListener.of((update) => {
          if (update.docChanged || update.selectionSet) this.changed();
        }),
      ],
    });
    this.saved = { text: this.view.state.doc, place };
  }

  static of({ id, name, script, catalog, database, mode }: StoredDraft, usual: Place): Draft {
    const place: Place = {
      catalog: catalog ?? usual.catalog,
      database: database ?? usual.database,
      mode: mode === "batch" ? mode : "streaming",
    };
    return Object.assign(new Draft(place, script), { id, name });
  }

  get script(): string {
    return this.view.state.doc.toString();
  }

  get isEmpty(): boolean {
    return !this.view.state.doc.length;
  }

  get isUnsaved(): boolean {
    if (!this.id) return !this.isEmpty;
    const isMoved = JSON.stringify(this.place) !== JSON.stringify(this.saved.place);
    return isMoved || !this.view.state.doc.eq(this.saved.text);
  }

  get hasSelection(): boolean {
    return !this.view.state.selection.main.empty;
  }

  /** A view that has left the page has lost track of the selection, so this makes another. */
  mount(parent: Element): void {
    const { state } = this.view;
    this.view.destroy();
    const scrollTo = EditorView.scrollIntoView(state.selection.main, { y: "center" });
    this.view = new EditorView({ state, parent, scrollTo });
    this.view.focus();
  }

  moveTo(place: Partial<Place>): void {
    this.place = { ...this.place, ...place };
    this.changed();
  }

  report(outcome: Outcome): void {
    this.view.dispatch(setDiagnostics(this.view.state, []));
    this.outcome = outcome;
    this.changed();
  }

  async save(name = this.name): Promise<void> {
    const { place, script } = this;
    const stored = await service.saveDraft(this.id, { name, script, ...place });
    if (stored.script !== script && this.script === script) {
      const { doc, selection } = this.view.state;
      const anchor = Math.min(selection.main.head, stored.script.length);
      this.view.dispatch({
        changes: { from: 0, to: doc.length, insert: stored.script },
        selection: { anchor },
      });
    }
    this.id = stored.id;
    this.name = stored.name;
    this.saved = { text: textOf(stored.script), place };
    if (stored.secrets?.length) this.report({ secrets: stored.secrets });
    this.changed();
  }

  async validate(): Promise<void> {
    if (this.isValidating || this.isEmpty) return;
    const { script } = this;
    this.isValidating = true;
    this.report({});
    try {
      this.report({ verdict: await service.validate(script, this.place) });
    } catch (error) {
      this.blame(asFault(error), script);
    }
    this.isValidating = false;
    this.changed();
  }

  /** A fault in the script is marked there. Any other is thrown. */
  async deploy(how: Parameters<typeof service.deploy>[2]): Promise<void> {
    const { script } = this;
    try {
      this.report({ verdict: await service.deploy(script, this.place, how) });
    } catch (error) {
      if (!asFault(error).reason.line) throw error;
      this.blame(asFault(error), script);
    } finally {
      this.noteChange();
    }
  }

  private noteChange(): void {
    forgetNames();
    this.changes++;
    this.changed();
  }

  /** The selection, if there is one. */
  async run(): Promise<void> {
    if (this.runner.isRunning || this.isEmpty) return;
    const { script, runner, hasSelection } = this;
    const { from, to } = hasSelection
      ? this.view.state.selection.main
      : { from: 0, to: script.length };
    this.report({});
    try {
      const part = hasSelection ? { onMove: (place: Place) => this.moveTo(place) } : undefined;
      await runner.run(script.slice(from, to), this.place, part);
    } catch (error) {
      this.blame(asFault(error), script, from + (runner.steps.at(-1)?.offset ?? 0));
    }
    if (runner.steps.some(({ text }) => DEFINES.test(text))) this.noteChange();
  }

  /** Puts the cursor where the fault was. */
  showFault(): void {
    const { line, column } = this.outcome.fault?.reason ?? {};
    if (!line) return;
    const anchor = offsetIn(this.script, line, column ?? 1);
    this.view.dispatch({ selection: { anchor }, scrollIntoView: true });
    this.view.focus();
  }

  /** The fault's position counts from `start` in `script`, which may have been edited since. */
  private blame(fault: Fault, script: string, start = 0): void {
    const { reason, message, status } = fault;
    if (!reason.line) {
      this.report({ fault });
      return;
    }
    const from = start + offsetIn(script.slice(start), reason.line, reason.column ?? 1);
    const lines = script.slice(0, from).split("\n");
    const column = [...(lines.at(-1) ?? "")].length + 1;
    this.report({ fault: new Fault({ ...reason, message, line: lines.length, column }, status) });
    if (script !== this.script) return;
    const to = from + (/^(`[^`\n]*`|'[^'\n]*'|\w+|\S)/u.exec(script.slice(from))?.[0].length ?? 0);
    this.view.dispatch(
      setDiagnostics(this.view.state, [{ from, to, severity: "error", message }]),
      { effects: EditorView.scrollIntoView(from, { y: "center" }) },
    );
  }
}
