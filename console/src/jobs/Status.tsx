import type { Copy, Job } from "../api/types";
import { ago, count, duration } from "../lib/format";
import { useNow } from "../lib/hooks";
import { Notice } from "../ui/States";

const BADGES = {
  starting: ["Starting", "info"],
  running: ["Running", "good"],
  restarting: ["Restarting", "error"],
  stopping: ["Stopping", "info"],
  stopped: ["Stopped", ""],
  finished: ["Finished", "info"],
  failed: ["Failed", "error"],
} as const;

export const isActive = (job: Job) => !["stopped", "finished", "failed"].includes(job.state);

export const kindOf = (job: Job) => (job.kind === "sync" ? "Sync" : "SQL");

export function StateBadge({ job }: { job: Job }) {
  const isWaiting = job.waiting && job.state === "running";
  const [text, tone] = isWaiting ? ["Waiting", "warning"] : BADGES[job.state];
  return <span class={`badge dot ${tone}`}>{text}</span>;
}

/** The estimate is MySQL's, and a copy may pass it. */
export function CopyProgress({ copy }: { copy: Copy }) {
  const share = copy.estimate ? Math.min(copy.rows / copy.estimate, 0.99) : undefined;
  return (
    <div class="copy">
      {share === undefined ? (
        <progress aria-label="Copy" />
      ) : (
        <progress aria-label="Copy" value={share} />
      )}
      <span>
        {count(copy.rows)}
        {copy.estimate > copy.rows && ` of about ${count(copy.estimate)}`} rows copied
      </span>
    </div>
  );
}

export function Trouble({ job }: { job: Job }) {
  const now = useNow();
  const { failure, retry_ms: retryMs } = job;
  if (failure?.current) {
    const wait = retryMs && duration(Math.max(Math.ceil((retryMs - now) / 1000), 1) * 1000);
    return (
      <Notice tone="error" title={failure.message} fix={failure.fix}>
        <p class="muted">
          Failed {ago(failure.time_ms, now)}. {wait && `It tries again in ${wait}.`}
          {job.state === "starting" && "It is trying again now."}
          {job.state === "failed" && "It waits for you to start it."}
        </p>
      </Notice>
    );
  }
  if (job.waiting && job.state === "running") {
    return (
      <Notice tone="warning" title="The job is waiting for MySQL or for disk space">
        <p>It goes on by itself. Its warnings say more.</p>
      </Notice>
    );
  }
  if (!failure) return null;
  return (
    <Notice tone="info" title={`Recovered from a failure ${ago(failure.time_ms, now)}`}>
      <p>{failure.message}</p>
    </Notice>
  );
}
