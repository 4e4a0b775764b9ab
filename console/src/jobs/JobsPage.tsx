import { service } from "../api/service";
import type { Job } from "../api/types";
import { go, href } from "../app/route";
import { ago, count, duration, rate, UNKNOWN } from "../lib/format";
import { useLoad } from "../lib/hooks";
import { Button } from "../ui/Button";
import { PageHeader } from "../ui/PageHeader";
import { Await, Empty } from "../ui/States";
import { Table, type TableColumn } from "../ui/Table";
import { JobButtons } from "./JobButtons";
import { CopyProgress, isActive, kindOf, StateBadge } from "./Status";

const POLL_MS = 2000;

const Name = ({ job }: { job: Job }) => (
  <>
    <a class="strong" href={href("jobs", job.id)}>
      {job.name}
    </a>
    {job.failure?.current && (
      <p class="reason" title={job.failure.message}>
        {job.failure.message}
      </p>
    )}
    {job.copy && <CopyProgress copy={job.copy} />}
  </>
);

function summary(jobs: Job[]): string {
  const running = jobs.filter((job) => job.state === "running").length;
  const failing = jobs.filter((job) => job.failure?.current).length;
  return `${running} of ${jobs.length} running${failing ? `, ${failing} failing` : ""}`;
}

export function JobsPage() {
  const jobs = useLoad("jobs", service.jobs, { pollMs: POLL_MS });
  const columns: TableColumn<Job>[] = [
    { title: "Name", look: "wrap main", cell: (job) => <Name job={job} /> },
    { title: "State", cell: (job) => <StateBadge job={job} /> },
    { title: "Kind", cell: kindOf },
    { title: "Lag", look: "number", cell: (job) => duration(job.lag_ms) },
    {
      title: "Rows/s",
      look: "number",
      cell: (job) => (isActive(job) ? rate(job.rows_per_second) : UNKNOWN),
    },
    { title: "Rows", look: "number", cell: (job) => count(job.rows) },
    {
      title: "Warnings",
      look: "number",
      cell: (job) =>
        job.warnings ? <span class="badge warning">{count(job.warnings)}</span> : "0",
    },
    { title: "Started", cell: (job) => ago(job.started_ms, Date.now()) },
    {
      title: "Actions",
      look: "actions",
      cell: (job) => <JobButtons job={job} inList onChange={jobs.reload} />,
    },
  ];
  return (
    <div class="page">
      <PageHeader
        title="Jobs"
        about={
          jobs.data?.length ? summary(jobs.data) : "They go on when you leave, and after a restart."
        }
      >
        <Button look="primary" icon="plus" onClick={() => go("jobs", "new")}>
          New sync
        </Button>
      </PageHeader>
      <div class="card">
        <Await loaded={jobs}>
          {(all) =>
            all.length ? (
              <Table label="Jobs" columns={columns} items={all} keyOf={(job) => job.id} />
            ) : (
              <Empty icon="jobs" title="No jobs yet">
                <p>
                  <a href={href("jobs", "new")}>Sync a MySQL database</a> into the lake, or{" "}
                  <a href={href("editor")}>write a script</a> and deploy it.
                </p>
              </Empty>
            )
          }
        </Await>
      </div>
    </div>
  );
}
