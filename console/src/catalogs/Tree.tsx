import { useEffect, useState } from "preact/hooks";
import { childNames } from "../api/lookup";
import { href } from "../app/route";
import { useLoad } from "../lib/hooks";
import { Icon } from "../ui/Icon";

export const LEVEL_ICONS = ["catalogs", "database", "table"] as const;

/** It belongs to one session, so to any other it is empty. */
const PRIVATE_CATALOG = "default_catalog";
const MOST_LISTED = 200;

export const listed = async (path: string[]) =>
  (await childNames(path)).filter((name) => path.length || name !== PRIVATE_CATALOG);

interface Props {
  path: string[];
  current: string[];
  /** Changes when all is to be listed anew. */
  edition: number;
}

function Branch({ path, current, edition }: Props) {
  const leadsThere = path.every((part, at) => part === current[at]);
  const [isOpen, setOpen] = useState(leadsThere);
  const name = path.at(-1);
  const isLeaf = path.length === LEVEL_ICONS.length;
  useEffect(() => setOpen((was) => was || leadsThere), [leadsThere]);
  return (
    <li>
      <div class="branch">
        {!isLeaf && (
          <button
            type="button"
            aria-label={`Contents of ${name}`}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          >
            <Icon name="right" />
          </button>
        )}
        <a
          href={href("catalogs", ...path)}
          title={name}
          aria-current={leadsThere && path.length === current.length && "page"}
        >
          <Icon name={LEVEL_ICONS[path.length - 1] ?? "table"} />
          <span class="name">{name}</span>
        </a>
      </div>
      {isOpen && !isLeaf && <Tree path={path} current={current} edition={edition} />}
    </li>
  );
}

export function Tree({ path, current, edition }: Props) {
  const { data, fault } = useLoad(path, () => listed(path), { edition });
  const rest = (data?.length ?? 0) - MOST_LISTED;
  return (
    <ul>
      {data?.slice(0, MOST_LISTED).map((name) => (
        <Branch key={name} path={[...path, name]} current={current} edition={edition} />
      ))}
      {rest > 0 && (
        <li>
          <a href={href("catalogs", ...path)}>{rest} more…</a>
        </li>
      )}
      {!data?.length && (
        <li class="hint" title={fault?.message}>
          {fault ? "Cannot be listed" : data ? "Empty" : "Loading…"}
        </li>
      )}
    </ul>
  );
}
