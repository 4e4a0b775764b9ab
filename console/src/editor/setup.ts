/** CodeMirror as the editor has it. */
import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintGutter } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import type { Place } from "../api/types";
import { completions } from "./completion";
import { highlighting } from "./dialect";

/** The page takes this one, to run the script. */
const keys = defaultKeymap.filter(({ key }) => key !== "Mod-Enter");

export const setup = (place: () => Place): Extension => [
  highlighting,
  lintGutter(),
  lineNumbers(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  history(),
  drawSelection(),
  bracketMatching(),
  closeBrackets(),
  autocompletion({ override: completions(place), icons: false }),
  placeholder("Write Flink SQL, such as SHOW TABLES;"),
  EditorView.contentAttributes.of({ "aria-label": "Script", "aria-describedby": "editor-keys" }),
  keymap.of([
    ...closeBracketsKeymap,
    ...keys,
    ...searchKeymap,
    ...historyKeymap,
    { key: "Tab", run: acceptCompletion },
    indentWithTab,
  ]),
];
