import { useLayoutEffect } from "preact/hooks";
import { service } from "../api/service";
import type { About, DraftSummary, Place } from "../api/types";
import { href, redirect } from "../app/route";
import { type Loaded, useLoad } from "../lib/hooks";
import { useStore } from "../lib/store";
import { Button } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { Await, Empty, Loading, Problem } from "../ui/States";
import { desk, openInEditor } from "./desk";
import { Draft } from "./draft";
import { Workbench } from "./Workbench";

function DraftList({ current, stored }: { current?: string; stored: Loaded<DraftSummary[]> }) {
  const unsaved = [...desk.drafts].filter(([, draft]) => !draft.id);
  const all = [...unsaved.map(([id, { name }]) => ({ id, name })), ...(stored.data ?? [])];
  return (
    <nav class="items" aria-label="Drafts">
      {all.map(({ id, name }) => {
        const open = desk.drafts.get(id);
        return (
          <a
            key={id}
            href={href("editor", id)}
            aria-current={id === current && "page"}
            title={name}
          >
            {open?.runner.isRunning ? <span class="spinner" /> : <Icon name="draft" />}
            <span class="name">{name}</span>
            {open?.isUnsaved && <span class="unsaved" role="img" aria-label="unsaved" />}
          </a>
        );
      })}
      {stored.data?.length === 0 && <p class="hint">Saved drafts are listed here, for everyone.</p>}
      <Problem fault={stored.fault} />
    </nav>
  );
}

function Opening({ id, usual }: { id: string; usual: Place }) {
  const loaded = useLoad(id, async () => {
    const stored = await service.draft(id);
    if (!desk.drafts.has(id)) desk.add(id, Draft.of(stored, usual));
  });
  if (loaded.fault?.status !== 404) return <Await loaded={loaded}>{() => null}</Await>;
  return (
    <Empty icon="search" title="There is no such draft">
      <p>It may have been deleted.</p>
    </Empty>
  );
}

export function EditorPage({ id, about }: { id?: string; about: About }) {
  useStore(desk);
  const stored = useLoad("drafts", service.drafts);
  const usual: Place = { catalog: about.catalog, database: "default", mode: "streaming" };
  const draft = id ? desk.drafts.get(id) : undefined;
  const isAdrift = !id || (!draft && id.startsWith("new-"));
  useLayoutEffect(() => {
    if (isAdrift) redirect("editor", desk.last ?? desk.create(usual));
    else if (draft) desk.show(id);
  }, [id, draft, isAdrift]);
  return (
    <div class="split">
      <aside>
        <header class="row">
          <h2>Drafts</h2>
          <span class="push" />
          <Button icon="plus" label="New draft" onClick={() => openInEditor(usual)}>
            New
          </Button>
        </header>
        <DraftList current={id} stored={stored} />
      </aside>
      {isAdrift ? (
        <Loading />
      ) : draft ? (
        <Workbench key={id} id={id} draft={draft} onStored={stored.reload} />
      ) : (
        <Opening id={id} usual={usual} />
      )}
    </div>
  );
}
