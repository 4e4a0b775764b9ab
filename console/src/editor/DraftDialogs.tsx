import { useState } from "preact/hooks";
import { service } from "../api/service";
import { useLoad } from "../lib/hooks";
import { Dialog } from "../ui/Dialog";
import { Choice, TextField } from "../ui/Fields";
import { Notice } from "../ui/States";
import type { Draft } from "./draft";

interface Props {
  draft: Draft;
  onClose(): void;
}

export function NameDialog({
  draft,
  onSave,
  onClose,
}: Props & { onSave(name: string): Promise<void> }) {
  const [name, setName] = useState(draft.id ? draft.name : "");
  return (
    <Dialog
      title={draft.id ? "Rename the draft" : "Save the draft"}
      verb="Save"
      onSubmit={() => onSave(name)}
      onClose={onClose}
    >
      <TextField label="Name" required value={name} onValue={setName} />
    </Dialog>
  );
}

export function DeleteDialog({ draft, onDeleted, onClose }: Props & { onDeleted(): void }) {
  async function erase() {
    if (draft.id) await service.deleteDraft(draft.id);
    onDeleted();
  }
  return (
    <Dialog
      title={`Delete ${draft.name}?`}
      verb="Delete"
      isDangerous
      onSubmit={erase}
      onClose={onClose}
    >
      <p>Its text cannot be brought back. Jobs that were deployed from it go on.</p>
    </Dialog>
  );
}

export function DeployDialog({ draft, onClose }: Props) {
  const [name, setName] = useState(draft.id ? draft.name : "");
  const [start, setStart] = useState(true);
  const [resume, setResume] = useState(true);
  const isTaken = useLoad("jobs", service.jobs).data?.some((job) => job.name === name);
  const deploy = () => draft.deploy({ name, start, resume: resume || !start || !isTaken });
  return (
    <Dialog title="Deploy the script" verb="Deploy" onSubmit={deploy} onClose={onClose}>
      <p class="muted">
        Its streaming writes become jobs of the service. Its other statements run once, now.
      </p>
      <TextField label="Job name" required value={name} onValue={setName} />
      {draft.place.mode === "batch" && (
        <Notice tone="warning" title="The script starts in batch mode">
          <p>Only a write in streaming mode becomes a job.</p>
        </Notice>
      )}
      {isTaken && (
        <Notice tone="warning" title="There is a job of this name">
          <p>This replaces its script. Stop it first if it is running.</p>
        </Notice>
      )}
      <Choice
        label="Start now"
        hint="Or set its checkpoints on its page, and start it there."
        checked={start}
        onChecked={setStart}
      />
      {isTaken && start && (
        <Choice
          label="With its saved state"
          hint="A query that has changed must start without."
          checked={resume}
          onChecked={setResume}
        />
      )}
    </Dialog>
  );
}
