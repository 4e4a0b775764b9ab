import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { clock, UNKNOWN } from "../lib/format";

export interface Point {
  time: number;
  value: number | null;
}

interface Props {
  title: string;
  points: Point[];
  /** The least top of the scale, so that noise stays flat. */
  floor: number;
  /** Sizes of the units that values are shown in, so that the scale is round in them. */
  units?: number[];
  tick(value: number): string;
  describe(value: number): string;
  whenEmpty: string;
}

const [HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [150, 52, 6, 8, 22];
const LEAST_SPAN_MS = 60_000;
const LONGEST_STEP_MS = 10_000;

function roundUp(value: number, units: number[]): number {
  const unit = units.findLast((size) => size <= value) ?? 1;
  const power = unit * 10 ** Math.floor(Math.log10(value / unit));
  return power * ([1, 2, 3, 4, 6, 8].find((step) => step * power >= value) ?? 10);
}

/** A line breaks where a value is unknown, or the job was not running. */
function runsOf(points: Point[]): Point[][] {
  const runs: Point[][] = [];
  let before: Point | undefined;
  for (const point of points) {
    if (point.value !== null) {
      if (before?.value == null || point.time - before.time > LONGEST_STEP_MS) runs.push([]);
      runs.at(-1)?.push(point);
    }
    before = point;
  }
  return runs;
}

function useWidth() {
  const ref = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return [ref, width] as const;
}

export function Chart({ title, points, floor, units = [], tick, describe, whenEmpty }: Props) {
  const [ref, width] = useWidth();
  const [pointer, setPointer] = useState<number>();
  const runs = runsOf(points);
  const end = points.at(-1)?.time ?? 0;
  const span = Math.max(end - (points[0]?.time ?? 0), LEAST_SPAN_MS);
  const peak = Math.max(0, ...points.map((point) => point.value ?? 0));
  const top = roundUp(Math.max(peak, floor), units);
  const x = (time: number) => width - RIGHT - ((end - time) / span) * (width - LEFT - RIGHT);
  const y = (value: number | null) => TOP + (1 - (value ?? 0) / top) * (HEIGHT - TOP - BOTTOM);
  const distance = (point: Point) => Math.abs(x(point.time) - (pointer ?? 0));
  const picked =
    pointer === undefined ? undefined : points.toSorted((a, b) => distance(a) - distance(b))[0];
  const line = (run: Point[]) =>
    run.map((each) => `${x(each.time).toFixed(1)},${y(each.value).toFixed(1)}`).join(" ");
  const reading = picked
    ? `${picked.value === null ? UNKNOWN : describe(picked.value)} at ${clock(picked.time)}`
    : `Peak ${describe(peak)}`;
  return (
    <figure class="card chart">
      <figcaption class="row">
        <h2>{title}</h2>
        {runs.length > 0 && <span class="push muted small">{reading}</span>}
      </figcaption>
      <div ref={ref} class="plot" style={{ height: `${HEIGHT}px` }}>
        {runs.length > 0 && width > 0 ? (
          <svg
            role="img"
            aria-label={`${title} over time. ${reading}`}
            width={width}
            height={HEIGHT}
            onPointerMove={(event) => setPointer(event.offsetX)}
            onPointerLeave={() => setPointer(undefined)}
          >
            {[0, top / 2, top].map((value) => (
              <g key={value}>
                <line x1={LEFT} x2={width - RIGHT} y1={y(value)} y2={y(value)} />
                <text x={LEFT - 8} y={y(value) + 4} text-anchor="end">
                  {value ? tick(value) : "0"}
                </text>
              </g>
            ))}
            {(["start", "middle", "end"] as const).map((anchor, at) => {
              const time = end - span + (at * span) / 2;
              return (
                <text key={anchor} x={x(time)} y={HEIGHT - 4} text-anchor={anchor}>
                  {clock(time)}
                </text>
              );
            })}
            {runs.map((run, at) => (
              <g key={at}>
                <polygon
                  points={`${x(run[0]?.time ?? 0)},${y(0)} ${line(run)} ${x(run.at(-1)?.time ?? 0)},${y(0)}`}
                />
                <polyline points={line(run.length > 1 ? run : [...run, ...run])} />
              </g>
            ))}
            {picked?.value != null && <circle cx={x(picked.time)} cy={y(picked.value)} r={4} />}
          </svg>
        ) : (
          <p class="muted">{whenEmpty}</p>
        )}
      </div>
    </figure>
  );
}
