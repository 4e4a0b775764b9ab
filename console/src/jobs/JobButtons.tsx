import { useState } from "preact/hooks";
import type { Job } from "../api/types";
import { Button } from "../ui/Button";
import { DeleteDialog, StartDialog, StopDialog, TimingDialog } from "./JobDialogs";
import { isActive } from "./Status";

const DIALOGS = {
  Start: StartDialog,
  Stop: StopDialog,
  timing: TimingDialog,
  delete: DeleteDialog,
};

/** In a list there is only Start or Stop. */
export function JobButtons({
  job,
  inList,
  onChange,
}: {
  job: Job;
  inList?: boolean;
  onChange(): void;
}) {
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const Shown = open && DIALOGS[open];
  const active = isActive(job);
  const verb = active ? "Stop" : "Start";
  function close() {
    setOpen(undefined);
    onChange();
  }
  return (
    <>
      {!inList && (
        <>
          <Button icon="clock" onClick={() => setOpen("timing")}>
            Checkpoints
          </Button>
          <Button
            icon="trash"
            disabled={active}
            title={active ? "Stop the job first" : undefined}
            onClick={() => setOpen("delete")}
          >
            Delete
          </Button>
        </>
      )}
      <Button
        look={active || inList ? undefined : "primary"}
        icon={active ? "stop" : "play"}
        label={inList ? `${verb} ${job.name}` : undefined}
        busy={job.state === "stopping"}
        onClick={() => setOpen(verb)}
      >
        {verb}
      </Button>
      {Shown && <Shown job={job} onClose={close} />}
    </>
  );
}
