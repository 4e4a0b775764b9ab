import type { ComponentChildren } from "preact";
import { Fragment } from "preact";
import { useTitle } from "../app/route";

interface Props {
  title: string;
  /** The pages above this one: each one's name and address. */
  trail?: [string, string][];
  badge?: ComponentChildren;
  about?: ComponentChildren;
  /** Its buttons. */
  children?: ComponentChildren;
}

export function PageHeader({ title, trail, badge, about, children }: Props) {
  useTitle(title);
  return (
    <header class="page-header">
      <div>
        <div class="title">
          {trail?.map(([name, address]) => (
            <Fragment key={address}>
              <a href={address}>{name}</a>
              <span aria-hidden="true">/</span>
            </Fragment>
          ))}
          <h1>{title}</h1>
          {badge}
        </div>
        {about && <p class="muted">{about}</p>}
      </div>
      <div class="row">{children}</div>
    </header>
  );
}
