/** Views are named in the URL's fragment, so the service has one page to serve. */
import { useEffect } from "preact/hooks";
import { Value } from "../lib/store";

function read(): string[] {
  try {
    return location.hash.split("/").slice(1).filter(Boolean).map(decodeURIComponent);
  } catch {
    return [location.hash];
  }
}

export const route = new Value(read());

addEventListener("hashchange", () => route.set(read()));

export const href = (...path: string[]) => `#/${path.map(encodeURIComponent).join("/")}`;

export const go = (...path: string[]) => location.assign(href(...path));

/** Leaves no step in the history. */
export const redirect = (...path: string[]) => location.replace(href(...path));

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Silt`;
  }, [title]);
}
