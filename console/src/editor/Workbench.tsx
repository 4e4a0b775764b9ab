import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { asFault } from "../api/http";
import { redirect, useTitle } from "../app/route";
import { useStore } from "../lib/store";
import { Button } from "../ui/Button";
import { toast } from "../ui/Toasts";
import { Divider, editorShare } from "./Divider";
import { DeleteDialog, DeployDialog, NameDialog } from "./DraftDialogs";
import { desk } from "./desk";
import type { Draft } from "./draft";
import { KEYS, useKeys } from "./keys";
import { Output } from "./Output";
import { PlacePicker } from "./PlacePicker";

function Text({ draft }: { draft: Draft }) {
  const parent = useRef<HTMLDivElement>(null);
  const share = useStore(editorShare).value;
  useLayoutEffect(() => {
    if (parent.current) draft.mount(parent.current);
  }, [draft]);
  return <div ref={parent} class="text" style={{ height: `${share}%` }} />;
}

function StatusBar({ draft }: { draft: Draft }) {
  const { doc, selection } = draft.view.state;
  const line = doc.lineAt(selection.main.head);
  const column = [...line.text.slice(0, selection.main.head - line.from)].length + 1;
  return (
    <footer class="row status-bar">
      <span id="editor-keys">
        <kbd>{KEYS.run}</kbd> runs · <kbd>Ctrl+Space</kbd> completes · <kbd>Esc</kbd> then{" "}
        <kbd>Tab</kbd> leaves the editor
      </span>
      <span class="push">
        Ln {line.number}, Col {column}
      </span>
    </footer>
  );
}

export function Workbench({ id, draft, onStored }: { id: string; draft: Draft; onStored(): void }) {
  const [dialog, setDialog] = useState<"name" | "delete" | "deploy">();
  const { runner, isEmpty } = draft;
  const close = () => setDialog(undefined);
  async function store(name?: string) {
    await draft.save(name);
    toast(`Saved ${draft.name}`);
    onStored();
    if (!draft.id || draft.id === id) return;
    desk.rekey(id, draft.id);
    desk.last = draft.id;
    redirect("editor", draft.id);
  }
  function save() {
    if (draft.id) store().catch((error) => draft.report({ fault: asFault(error) }));
    else setDialog("name");
  }
  function forget() {
    desk.remove(id);
    onStored();
    redirect("editor");
  }
  useTitle(draft.name);
  useKeys({
    run: () => draft.run(),
    validate: () => draft.validate(),
    stop: () => runner.stop(),
    save,
  });
  return (
    <section class="workbench">
      <header class="row">
        <h1 title={draft.name}>{draft.name}</h1>
        {draft.isUnsaved && <span class="badge warning">Unsaved</span>}
        <span class="push" />
        {draft.id && (
          <Button look="quiet" onClick={() => setDialog("name")}>
            Rename
          </Button>
        )}
        <Button
          look="quiet"
          icon="trash"
          label="Delete draft"
          onClick={() => setDialog("delete")}
        />
        <Button title={KEYS.save} onClick={save}>
          Save
        </Button>
        <Button
          icon="check"
          title={KEYS.validate}
          disabled={isEmpty}
          busy={draft.isValidating}
          onClick={() => draft.validate()}
        >
          Validate
        </Button>
        <Button icon="deploy" disabled={isEmpty} onClick={() => setDialog("deploy")}>
          Deploy
        </Button>
      </header>
      <div class="row toolbar">
        <PlacePicker draft={draft} />
        <span class="push" />
        <Button
          look="primary"
          icon="play"
          title={KEYS.run}
          disabled={isEmpty}
          busy={runner.isRunning}
          onClick={() => draft.run()}
        >
          {draft.hasSelection ? "Run selection" : "Run"}
        </Button>
        <Button
          icon="stop"
          title={KEYS.stop}
          disabled={!runner.isRunning}
          busy={runner.isStopping}
          onClick={() => runner.stop()}
        >
          Stop
        </Button>
      </div>
      <div class="panes">
        <Text draft={draft} />
        <Divider />
        <Output draft={draft} />
      </div>
      <StatusBar draft={draft} />
      {dialog === "name" && <NameDialog draft={draft} onSave={store} onClose={close} />}
      {dialog === "delete" && <DeleteDialog draft={draft} onDeleted={forget} onClose={close} />}
      {dialog === "deploy" && <DeployDialog draft={draft} onClose={close} />}
    </section>
  );
}
