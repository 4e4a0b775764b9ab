import { useEffect } from "preact/hooks";
import { link, token } from "../api/http";
import { service } from "../api/service";
import type { About } from "../api/types";
import { CatalogsPage } from "../catalogs/CatalogsPage";
import { EditorPage } from "../editor/EditorPage";
import { JobPage } from "../jobs/JobPage";
import { JobsPage } from "../jobs/JobsPage";
import { SyncPage } from "../jobs/SyncPage";
import { useLoad } from "../lib/hooks";
import { useStore } from "../lib/store";
import { SecretsPage } from "../secrets/SecretsPage";
import { Button } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { Await, Empty } from "../ui/States";
import { Toasts } from "../ui/Toasts";
import { href, route } from "./route";
import { SignIn } from "./SignIn";

const SECTIONS = [
  ["jobs", "Jobs"],
  ["editor", "Editor"],
  ["catalogs", "Catalogs"],
  ["secrets", "Secrets"],
] as const;

const RETRY_MS = 2000;

function View({ path, about }: { path: string[]; about: About }) {
  const [section = "jobs", ...rest] = path;
  const [id] = rest;
  if (section === "editor") return <EditorPage id={id} about={about} />;
  if (section === "catalogs") return <CatalogsPage path={rest} about={about} />;
  if (section === "secrets") return <SecretsPage />;
  if (section === "jobs" && id === "new") return <SyncPage about={about} />;
  if (section === "jobs") return id ? <JobPage key={id} id={id} /> : <JobsPage />;
  return (
    <Empty icon="search" title="There is no such page">
      <a href={href("jobs")}>Go to the jobs</a>
    </Empty>
  );
}

function signOut() {
  addEventListener("pagehide", token.forget); // after the sessions have been closed with it
  location.reload();
}

export function App() {
  const path = useStore(route).value;
  const state = useStore(link).value;
  const about = useLoad("about", service.about);
  useEffect(() => {
    const timer = state === "down" ? setInterval(about.reload, RETRY_MS) : undefined;
    return () => clearInterval(timer);
  }, [state]);
  if (state === "locked") return <SignIn />;
  return (
    <div class="app">
      <header class="top">
        <a class="brand" href={href("jobs")}>
          <img src="icon.svg" alt="" width={24} height={24} />
          Silt
        </a>
        <nav aria-label="Sections">
          {SECTIONS.map(([name, label]) => (
            <a key={name} href={href(name)} aria-current={name === (path[0] ?? "jobs") && "page"}>
              <Icon name={name} />
              {label}
            </a>
          ))}
        </nav>
        <span class="push muted small">{about.data && `Version ${about.data.version}`}</span>
        {token.get() && (
          <Button look="quiet" onClick={signOut}>
            Sign out
          </Button>
        )}
      </header>
      {state === "down" && (
        <div class="banner" role="alert">
          <span class="spinner" />
          The service does not answer, so this page may be out of date. Trying again…
        </div>
      )}
      <main>
        <Await loaded={about}>{(data) => <View path={path} about={data} />}</Await>
      </main>
      <Toasts />
    </div>
  );
}
