import { EditorState } from "@codemirror/state";
import { EditorView, lineNumbers } from "@codemirror/view";
import { useLayoutEffect, useRef } from "preact/hooks";
import { highlighting } from "./dialect";

/** SQL to read. */
export function Code({ sql }: { sql: string }) {
  const parent = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const view = new EditorView({
      doc: sql.trim(),
      parent: parent.current ?? undefined,
      extensions: [
        highlighting,
        lineNumbers(),
        EditorView.lineWrapping,
        EditorState.readOnly.of(true),
        EditorView.contentAttributes.of({ "aria-label": "SQL" }),
      ],
    });
    return () => view.destroy();
  }, [sql]);
  return <div ref={parent} class="code" />;
}
