import { service } from "../api/service";
import type { JobDetails } from "../api/types";
import { href } from "../app/route";
import { ago, brief, count, duration, exactDuration, plural, rate, UNKNOWN } from "../lib/format";
import { useLoad } from "../lib/hooks";
import { PageHeader } from "../ui/PageHeader";
import { Await, Empty } from "../ui/States";
import { Chart } from "./Chart";
import { JobButtons } from "./JobButtons";
import { JobTabs } from "./JobTabs";
import { CopyProgress, isActive, kindOf, StateBadge, Trouble } from "./Status";

const POLL_MS = 1000;
const TIME_UNITS = [1000, 60_000, 3_600_000, 86_400_000];

function Figures({ job }: { job: JobDetails }) {
  const figures = [
    ["Lag", duration(job.lag_ms)],
    ["Rows per second", isActive(job) ? rate(job.rows_per_second) : UNKNOWN],
    ["Rows written", count(job.rows)],
    ["Checkpoint interval", exactDuration(job.interval_ms)],
    ["Minimum pause", job.min_pause_ms ? exactDuration(job.min_pause_ms) : "Default"],
    ["Restarts", count(job.restarts)],
  ];
  return (
    <dl class="card figures">
      {figures.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Charts({ job: { samples, state } }: { job: JobDetails }) {
  const none = state === "running" ? "Measuring…" : "Measured while the job runs";
  return (
    <div class="columns charts">
      <Chart
        title="Lag"
        points={samples.map((sample) => ({ time: sample.time_ms, value: sample.lag_ms }))}
        floor={1000}
        units={TIME_UNITS}
        tick={duration}
        describe={duration}
        whenEmpty={
          samples.length && state === "running" ? "No change with a time has been read" : none
        }
      />
      <Chart
        title="Throughput"
        points={samples.map((sample) => ({ time: sample.time_ms, value: sample.rows_per_second }))}
        floor={10}
        tick={brief}
        describe={(value) => `${rate(value)} rows/s`}
        whenEmpty={none}
      />
    </div>
  );
}

function Details({ job, onChange }: { job: JobDetails; onChange(): void }) {
  const [event, time] = job.started_ms ? ["started", job.started_ms] : ["created", job.created_ms];
  return (
    <>
      <PageHeader
        title={job.name}
        trail={[["Jobs", href("jobs")]]}
        badge={<StateBadge job={job} />}
        about={
          <>
            {kindOf(job)} job, {event} {ago(time, Date.now())} · <code>{job.id}</code>
          </>
        }
      >
        <JobButtons job={job} onChange={onChange} />
      </PageHeader>
      <Trouble job={job} />
      {job.copy && (
        <div class="card padded first-copy">
          <h2>Copying {plural(job.copy.tables, "table")}</h2>
          <CopyProgress copy={job.copy} />
        </div>
      )}
      <Figures job={job} />
      <Charts job={job} />
      <JobTabs job={job} />
    </>
  );
}

export function JobPage({ id }: { id: string }) {
  const job = useLoad(id, () => service.job(id), { pollMs: POLL_MS });
  if (job.fault?.status === 404) {
    return (
      <Empty icon="search" title="There is no such job">
        <p>
          It may have been deleted. <a href={href("jobs")}>See all jobs</a>
        </p>
      </Empty>
    );
  }
  return (
    <div class="page">
      <Await loaded={job}>{(data) => <Details job={data} onChange={job.reload} />}</Await>
    </div>
  );
}
