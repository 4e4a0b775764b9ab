/** The routes under /api/v1. */
import { request } from "./http";
import type * as Api from "./types";

const call = <T>(method: string, path: string[], body?: object) =>
  request<T>(method, `api/v1/${path.map(encodeURIComponent).join("/")}`, body);

const list = async <T>(name: string) =>
  (await call<Record<string, T[]>>("GET", [name]))[name] ?? [];

export const MODE_KEY = "execution.runtime-mode";

const placed = (script: string, { catalog, database, mode }: Api.Place) => ({
  script,
  catalog,
  database,
  settings: { [MODE_KEY]: mode },
});

export const service = {
  about: () => call<Api.About>("GET", ["service"]),
  catalogs: () => list<Api.Catalog>("catalogs"),

  jobs: () => list<Api.Job>("jobs"),
  job: (id: string) => call<Api.JobDetails>("GET", ["jobs", id]),
  startJob: (id: string, resume: boolean) => call("POST", ["jobs", id, "start"], { resume }),
  stopJob: (id: string) => call("POST", ["jobs", id, "stop"]),
  changeJob: (id: string, timing: { interval: string; min_pause: string }) =>
    call("PATCH", ["jobs", id], timing),
  deleteJob: (id: string) => call("DELETE", ["jobs", id]),

  checkSync: (sync: object) => call<Api.Verdict>("POST", ["syncs", "check"], sync),
  addSync: (sync: object) => call<Api.Deployment>("POST", ["syncs"], sync),

  split: (script: string) =>
    call<{ statements: string[] }>("POST", ["scripts", "split"], { script }),
  validate: (script: string, place: Api.Place) =>
    call<Api.Verdict>("POST", ["scripts", "validate"], placed(script, place)),
  deploy: (
    script: string,
    place: Api.Place,
    how: { name: string; start: boolean; resume: boolean },
  ) => call<Api.Deployment>("POST", ["scripts", "deploy"], { ...placed(script, place), ...how }),

  drafts: () => list<Api.DraftSummary>("drafts"),
  draft: (id: string) => call<Api.StoredDraft>("GET", ["drafts", id]),
  saveDraft: (id: string | undefined, draft: Api.Place & { name: string; script: string }) =>
    call<Api.StoredDraft>(id ? "PUT" : "POST", id ? ["drafts", id] : ["drafts"], draft),
  deleteDraft: (id: string) => call("DELETE", ["drafts", id]),

  secrets: () => list<Api.Secret>("secrets"),
  setSecret: (name: string, value: string) => call("PUT", ["secrets", name], { value }),
  deleteSecret: (name: string) => call("DELETE", ["secrets", name]),
};
