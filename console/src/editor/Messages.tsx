import { href } from "../app/route";
import { duration, plural } from "../lib/format";
import { withoutLeadingComments } from "../lib/sql";
import { Button } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { Empty, Loading, Notice, Problem } from "../ui/States";
import { VerdictNotice } from "../ui/VerdictNotice";
import type { Draft, Outcome } from "./draft";
import type { Step } from "./runner";

const ICONS = { done: "check", stopped: "stop", failed: "warning" } as const;

function Verdict({ verdict }: { verdict: NonNullable<Outcome["verdict"]> }) {
  if (!("jobs" in verdict)) {
    const jobs = verdict.job_count ? plural(verdict.job_count, "job") : "no job";
    return (
      <VerdictNotice title="The script is valid" verdict={verdict}>
        <p>
          It has {plural(verdict.statements, "statement")} and makes {jobs}. Nothing was run.
        </p>
      </VerdictNotice>
    );
  }
  const [only, second] = verdict.jobs;
  return (
    <VerdictNotice title={`Deployed ${plural(verdict.jobs.length, "job")}`} verdict={verdict}>
      {only && (
        <a href={second ? href("jobs") : href("jobs", only)}>
          {second ? "Open the jobs" : "Open the job"}
        </a>
      )}
    </VerdictNotice>
  );
}

function StepLine({ step }: { step: Step }) {
  const rows = step.result && !step.result.isText && plural(step.result.rows.length, "row");
  return (
    <li class={step.state}>
      <div class="row">
        {step.state === "running" ? <span class="spinner" /> : <Icon name={ICONS[step.state]} />}
        <code>{withoutLeadingComments(step.text).slice(0, 200)}</code>
        {step.jobId && <a href={href("jobs", step.jobId)}>Open the job</a>}
        <span>{step.note ?? (step.state === "done" ? rows : step.state)}</span>
        <span class="muted elapsed">
          {step.elapsedMs !== undefined && duration(step.elapsedMs)}
        </span>
      </div>
      {step.warnings.map((text, at) => (
        <Notice key={at} tone="warning" title={text} />
      ))}
    </li>
  );
}

export function Messages({ draft }: { draft: Draft }) {
  const { fault, verdict, secrets } = draft.outcome;
  const { steps, isRunning, lostSession } = draft.runner;
  if (draft.isValidating) return <Loading text="Validating…" />;
  if (!fault && !verdict && !secrets && !steps.length) {
    if (isRunning) return <Loading text="Starting…" />;
    return (
      <Empty icon="play" title="Nothing has run yet">
        <p>Run the script or a selection of it. Deploy it to make a job that goes on by itself.</p>
      </Empty>
    );
  }
  return (
    <div class="stack messages">
      <Problem fault={fault}>
        {fault?.reason.line && (
          <Button onClick={() => draft.showFault()}>
            Line {fault.reason.line}, column {fault.reason.column}
          </Button>
        )}
      </Problem>
      {verdict && <Verdict verdict={verdict} />}
      {secrets && (
        <Notice tone="info" title="Passwords are not kept in drafts">
          <p>
            They were moved to <a href={href("secrets")}>Secrets</a>, and the script refers to them:{" "}
            {secrets.join(", ")}.
          </p>
        </Notice>
      )}
      {lostSession && (
        <Notice tone="info" title="This run has a new session">
          <p>The last one had ended, and with it its temporary tables and settings.</p>
        </Notice>
      )}
      {steps.length > 0 && (
        <ol class="steps" aria-label="Statements of the last run">
          {steps.map((step) => (
            <StepLine key={step.offset} step={step} />
          ))}
        </ol>
      )}
    </div>
  );
}
