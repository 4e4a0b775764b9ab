/** The pages of a catalog and of a database. */
import { useState } from "preact/hooks";
import { query } from "../api/lookup";
import type { Catalog } from "../api/types";
import { go, href } from "../app/route";
import { openInEditor } from "../editor/desk";
import { plural } from "../lib/format";
import { useLoad } from "../lib/hooks";
import { quoteName } from "../lib/sql";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Icon } from "../ui/Icon";
import { PageHeader } from "../ui/PageHeader";
import { Await, Empty } from "../ui/States";
import { toast } from "../ui/Toasts";
import { LEVEL_ICONS, listed } from "./Tree";

export const trailOf = (path: string[]) =>
  path
    .slice(0, -1)
    .map((name, at): [string, string] => [name, href("catalogs", ...path.slice(0, at + 1))]);

function Contents({ path, noun }: { path: string[]; noun: string }) {
  const names = useLoad(path, () => listed(path));
  const [filter, setFilter] = useState("");
  const icon = LEVEL_ICONS[path.length] ?? "table";
  function list(all: string[]) {
    if (!all.length) {
      return (
        <Empty icon={icon} title={`No ${noun}s yet`}>
          <p>
            <a href={href("jobs", "new")}>Sync some from MySQL</a>, or create one in{" "}
            <a href={href("editor")}>the editor</a>.
          </p>
        </Empty>
      );
    }
    const shown = all.filter((name) => name.toLowerCase().includes(filter.toLowerCase()));
    return (
      <>
        <header class="row card-header">
          <h2>{plural(all.length, noun)}</h2>
          <input
            class="push"
            type="search"
            aria-label={`Filter the ${noun}s`}
            placeholder="Filter"
            value={filter}
            onInput={(event) => setFilter(event.currentTarget.value)}
          />
        </header>
        <ul class="items tiles" aria-label={`${noun}s`}>
          {shown.map((name) => (
            <li key={name}>
              <a href={href("catalogs", ...path, name)} title={name}>
                <Icon name={icon} />
                <span class="name">{name}</span>
              </a>
            </li>
          ))}
          {!shown.length && <li class="hint">None has that in its name.</li>}
        </ul>
      </>
    );
  }
  return (
    <div class="card">
      <Await loaded={names}>{list}</Await>
    </div>
  );
}

export function CatalogView({
  catalog,
  isOwn,
  onDropped,
}: {
  catalog: Catalog;
  isOwn: boolean;
  onDropped(): void;
}) {
  const [isDropping, setDropping] = useState(false);
  const { name, comment } = catalog;
  const options = Object.entries(catalog.options);
  async function drop() {
    await query(`DROP CATALOG ${quoteName(name)}`);
    toast(`Dropped the catalog ${name}`);
    onDropped();
    go("catalogs");
  }
  return (
    <>
      <PageHeader
        title={name}
        about={isOwn ? "The catalog of the service's own warehouse" : (comment ?? "Catalog")}
      >
        {!isOwn && options.length > 0 && (
          <Button icon="trash" onClick={() => setDropping(true)}>
            Drop
          </Button>
        )}
      </PageHeader>
      {options.length > 0 && (
        <dl class="card padded pairs">
          {options.map(([key, value]) => (
            <div key={key}>
              <dt>{key}</dt>
              <dd>
                <code>{value}</code>
              </dd>
            </div>
          ))}
        </dl>
      )}
      <Contents path={[name]} noun="database" />
      {isDropping && (
        <Dialog
          title={`Drop ${name}?`}
          verb="Drop"
          isDangerous
          onSubmit={drop}
          onClose={() => setDropping(false)}
        >
          <p>The service forgets the catalog. No table or file is removed.</p>
        </Dialog>
      )}
    </>
  );
}

export function DatabaseView({ path }: { path: [string, string] }) {
  const [catalog, database] = path;
  return (
    <>
      <PageHeader title={database} trail={trailOf(path)} about="Database">
        <Button icon="editor" onClick={() => openInEditor({ catalog, database, mode: "batch" })}>
          Query
        </Button>
      </PageHeader>
      <Contents path={path} noun="table" />
    </>
  );
}
