const PATHS = {
  jobs: "M1.5 8h3l2-5 3 10 2-5h3",
  editor: "M5 4.5 1.5 8 5 11.5M11 4.5 14.5 8 11 11.5M9 3 7 13",
  catalogs: "M8 2 1.5 5.5 8 9l6.5-3.5zM1.5 10 8 13.5 14.5 10",
  secrets: "M3 7.5h10V14H3zM5 7.5V5a3 3 0 0 1 6 0v2.5",
  database: "M2.5 4c0-2.7 11-2.7 11 0s-11 2.7-11 0v8c0 2.7 11 2.7 11 0V4M2.5 8c0 2.7 11 2.7 11 0",
  table: "M2 3h12v10H2zM2 6.5h12M6.5 6.5V13",
  draft: "M3.5 1.5H9L12.5 5v9.5h-9zM9 1.5V5h3.5",
  play: "M4.5 2.8v10.4L13 8z",
  stop: "M3.5 3.5h9v9h-9z",
  plus: "M8 3v10M3 8h10",
  check: "M3 8.5 6.5 12 13 4.5",
  close: "M4 4l8 8M12 4l-8 8",
  warning: "M8 2 1.5 13.5h13zM8 6.5v3M8 11.5v.1",
  info: "M8 1.5a6.5 6.5 0 1 0 .01 0M8 7.5V11M8 5v.1",
  refresh: "M13.5 8a5.5 5.5 0 1 1-1.7-4M12.5 1.5v3h-3",
  deploy: "M8 10.5V2M4.5 5.5 8 2l3.5 3.5M2.5 11v3h11v-3",
  trash: "M2.5 4.5h11M6 4.5V2h4v2.5M4 4.5l.5 9.5h7l.5-9.5",
  clock: "M8 1.5a6.5 6.5 0 1 0 .01 0M8 4.5V8l2.5 1.5",
  search: "M7 2a5 5 0 1 0 .01 0M10.7 10.7 14 14",
  left: "M10 3.5 5.5 8l4.5 4.5",
  right: "M6 3.5 10.5 8 6 12.5",
};

export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { name: IconName }) => (
  <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);
