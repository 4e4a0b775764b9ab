import { useState } from "preact/hooks";
import { service } from "../api/service";
import type { Job } from "../api/types";
import { go } from "../app/route";
import { exactDuration } from "../lib/format";
import { useFields } from "../lib/hooks";
import { Dialog } from "../ui/Dialog";
import { Choice, TextField } from "../ui/Fields";
import { toast } from "../ui/Toasts";
import { isActive } from "./Status";

interface Props {
  job: Job;
  onClose(): void;
}

const WITHOUT_STATE = {
  sync: "It reads MySQL again, and commits what differs.",
  sql: "The query begins anew, and its target keeps its rows. A query that has changed needs this.",
};

export function StartDialog({ job, onClose }: Props) {
  const [resume, setResume] = useState(true);
  return (
    <Dialog
      title={`Start ${job.name}`}
      verb="Start"
      onSubmit={() => service.startJob(job.id, resume)}
      onClose={onClose}
    >
      <Choice
        group="state"
        label="With saved state"
        hint="It goes on from its last commit, if it has made one."
        checked={resume}
        onChecked={() => setResume(true)}
      />
      <Choice
        group="state"
        label="Without saved state"
        hint={WITHOUT_STATE[job.kind]}
        checked={!resume}
        onChecked={() => setResume(false)}
      />
    </Dialog>
  );
}

export const StopDialog = ({ job, onClose }: Props) => (
  <Dialog
    title={`Stop ${job.name}?`}
    verb="Stop"
    onSubmit={() => service.stopJob(job.id)}
    onClose={onClose}
  >
    <p>It commits what it has read, and can go on from there.</p>
  </Dialog>
);

export function TimingDialog({ job, onClose }: Props) {
  const [fields, bind] = useFields({
    interval: exactDuration(job.interval_ms),
    min_pause: exactDuration(job.min_pause_ms),
  });
  async function save() {
    await service.changeJob(job.id, fields);
    toast("Saved the checkpoint settings");
  }
  return (
    <Dialog title="Checkpoints" verb="Save" onSubmit={save} onClose={onClose}>
      <TextField
        label="Checkpoint interval"
        required
        hint="How often the job commits, such as 500 ms, 10 s or 5 min."
        {...bind("interval")}
      />
      <TextField
        label="Minimum pause"
        required
        hint="From the end of one commit to the start of the next."
        {...bind("min_pause")}
      />
      {isActive(job) && <p class="muted">Saving makes the job commit and restart.</p>}
    </Dialog>
  );
}

export function DeleteDialog({ job, onClose }: Props) {
  async function erase() {
    await service.deleteJob(job.id);
    toast(`Deleted the job ${job.name}`);
    go("jobs");
  }
  return (
    <Dialog
      title={`Delete ${job.name}?`}
      verb="Delete"
      isDangerous
      onSubmit={erase}
      onClose={onClose}
    >
      <p>The service forgets the job and its script. Its tables and their saved state stay.</p>
    </Dialog>
  );
}
