import { useLayoutEffect, useReducer } from "preact/hooks";

/** State that outlives the components which show it. */
export class Store {
  private readonly watchers = new Set<() => void>();
  edition = 0;

  watch(watcher: () => void): () => void {
    this.watchers.add(watcher);
    return () => this.watchers.delete(watcher);
  }

  changed(): void {
    this.edition++;
    for (const watcher of this.watchers) watcher();
  }
}

export class Value<T> extends Store {
  constructor(public value: T) {
    super();
  }

  set(value: T): void {
    if (value === this.value) return;
    this.value = value;
    this.changed();
  }
}

/** Renders the component again whenever the store changes. */
export function useStore<T extends Store>(store: T): T {
  const [, render] = useReducer<number, void>((count) => count + 1, 0);
  useLayoutEffect(() => store.watch(render), [store, render]);
  return store;
}
