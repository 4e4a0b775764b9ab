import { SQLDialect } from "@codemirror/lang-sql";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

const words = (text: string) => text.trim().split(/\s+/);

export const KEYWORDS = words(`
  add after all alter and any as asc begin between by call cascade case cast catalog catalogs column
  columns comment constraint create cross cube current database databases delete desc describe
  distinct drop else end enforced escape except excluding execute exists explain extended false
  fetch filter first following for from full functions group grouping having if ilike in including
  inner insert intersect interval into is job jobs join key last lateral left like limit metadata
  modify natural not null nulls of offset on or order outer over overwrite partition partitioned
  partitions preceding primary procedures qualify range rename replace reset right rollup rows
  select set sets show similar statement stop system_time table tables temporary then to true
  truncate unbounded union unnest update use using values view views virtual watermark when where
  window with`);

export const TYPES = words(`
  array bigint binary boolean bytes char date decimal double float int integer map multiset numeric
  row smallint string time timestamp timestamp_ltz tinyint varbinary varchar`);

export const flinkSql = SQLDialect.define({
  keywords: KEYWORDS.join(" "),
  types: TYPES.join(" "),
  identifierQuotes: "`",
  specialVar: "?",
});

export const highlighting = [
  flinkSql.language,
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.keyword, tags.bool, tags.null], class: "sql-keyword" },
      { tag: tags.typeName, class: "sql-type" },
      { tag: tags.string, class: "sql-text" },
      { tag: tags.special(tags.string), class: "sql-name" },
      { tag: tags.number, class: "sql-number" },
      { tag: tags.comment, class: "sql-comment" },
    ]),
  ),
];
