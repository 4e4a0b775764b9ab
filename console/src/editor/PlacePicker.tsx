import { childNames } from "../api/lookup";
import type { Mode } from "../api/types";
import { useLoad } from "../lib/hooks";
import { SelectField } from "../ui/Fields";
import type { Draft } from "./draft";

const MODES = [
  ["streaming", "Streaming"],
  ["batch", "Batch"],
] as const;

/** Where the script starts. */
export function PlacePicker({ draft }: { draft: Draft }) {
  const { catalog, database, mode } = draft.place;
  const edition = draft.changes;
  const catalogs = useLoad("catalogs", () => childNames([]), { edition });
  const databases = useLoad(catalog, () => childNames([catalog]), { edition });
  async function enter(chosen: string) {
    draft.moveTo({ catalog: chosen });
    const names = await childNames([chosen]).catch((): string[] => []);
    if (draft.place.catalog !== chosen || names.includes(draft.place.database)) return;
    draft.moveTo({ database: names.includes("default") ? "default" : (names[0] ?? "default") });
  }
  return (
    <div class="row place">
      <SelectField label="Catalog" choices={catalogs.data ?? []} value={catalog} onValue={enter} />
      <SelectField
        label="Database"
        choices={databases.data ?? []}
        value={database}
        onValue={(value) => draft.moveTo({ database: value })}
      />
      <SelectField
        label="Mode"
        choices={[...MODES]}
        value={mode}
        onValue={(value) => draft.moveTo({ mode: value as Mode })}
      />
    </div>
  );
}
