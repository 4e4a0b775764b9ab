import { useLayoutEffect, useState } from "preact/hooks";
import { service } from "../api/service";
import type { About } from "../api/types";
import { redirect } from "../app/route";
import { useLoad } from "../lib/hooks";
import { Button } from "../ui/Button";
import { Await } from "../ui/States";
import { CatalogDialog } from "./CatalogDialog";
import { CatalogView, DatabaseView } from "./Listings";
import { TableView } from "./TableView";
import { Tree } from "./Tree";

export function CatalogsPage({ path, about }: { path: string[]; about: About }) {
  const [edition, setEdition] = useState(0);
  const [isCreating, setCreating] = useState(false);
  const catalogs = useLoad(edition, service.catalogs);
  const refresh = () => setEdition((count) => count + 1);
  const [name, database, table] = path;
  useLayoutEffect(() => {
    if (!name) redirect("catalogs", about.catalog);
  }, [name, about]);
  return (
    <div class="split">
      <aside>
        <header class="row">
          <h2>Catalogs</h2>
          <span class="push" />
          <Button look="quiet" icon="refresh" label="Refresh" onClick={refresh} />
          <Button icon="plus" label="New catalog" onClick={() => setCreating(true)}>
            New
          </Button>
        </header>
        <nav class="items tree" aria-label="Catalogs">
          <Tree path={[]} current={path} edition={edition} />
        </nav>
      </aside>
      <div class="page" key={JSON.stringify(path)}>
        <Await loaded={catalogs}>
          {(all) => {
            if (!name) return null;
            const isOwn = name === about.catalog;
            const options: Record<string, string> = isOwn
              ? { type: "paimon", warehouse: about.warehouse }
              : {};
            const catalog = all.find((each) => each.name === name) ?? {
              name,
              comment: null,
              options,
            };
            if (!database)
              return <CatalogView catalog={catalog} isOwn={isOwn} onDropped={refresh} />;
            if (!table) return <DatabaseView path={[name, database]} />;
            return (
              <TableView
                path={[name, database, table]}
                isPaimon={catalog.options.type === "paimon"}
              />
            );
          }}
        </Await>
      </div>
      {isCreating && <CatalogDialog onCreated={refresh} onClose={() => setCreating(false)} />}
    </div>
  );
}
