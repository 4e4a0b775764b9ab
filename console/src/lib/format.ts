export const UNKNOWN = "–";

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const count = (number: number | null) => (number === null ? UNKNOWN : whole.format(number));

export const brief = (number: number) => compact.format(number);

export const rate = (number: number) =>
  number < 10 ? String(Number(number.toFixed(1))) : count(number);

export const plural = (number: number, noun: string) =>
  `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
] as const;

/** Rounded, for reading. */
export function duration(ms: number | null): string {
  if (ms === null) return UNKNOWN;
  const [unit, size] = UNITS.find(([, each]) => ms >= each) ?? ["ms", 1];
  return `${Number((ms / size).toFixed(ms < 10 * size ? 1 : 0))} ${unit}`;
}

/** As the service reads it. */
export function exactDuration(ms: number): string {
  const [unit, size] = UNITS.find(([, each]) => ms >= each && ms % each === 0) ?? ["ms", 1];
  return `${ms / size} ${unit}`;
}

export function ago(timeMs: number | null, now: number): string {
  if (timeMs === null) return UNKNOWN;
  const [unit, size] = UNITS.find(([, each]) => now - timeMs >= each) ?? [];
  return size ? `${Math.floor((now - timeMs) / size)} ${unit} ago` : "just now";
}

export function bytes(size: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(size, 1)) / 10), units.length - 1);
  return `${Number((size / 1024 ** power).toFixed(1))} ${units[power]}`;
}

export const clock = (timeMs: number) => new Date(timeMs).toLocaleTimeString("en-GB");

/** Sweden writes dates as ISO 8601 does. */
export const moment = (timeMs: number) => new Date(timeMs).toLocaleString("sv");
