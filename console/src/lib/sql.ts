/** Every name and value that goes into SQL passes through here. */

export const quoteName = (...parts: string[]) =>
  parts.map((part) => `\`${part.replaceAll("`", "``")}\``).join(".");

export const quoteText = (text: string) => `'${text.replaceAll("'", "''")}'`;

export const secretReference = (name: string) => `\${secret_values.${name}}`;

export const withClause = (options: [string, string][]) =>
  `WITH (${options.map(([key, value]) => `${quoteText(key)} = ${quoteText(value)}`).join(", ")})`;

export const withoutLeadingComments = (statement: string) =>
  statement.replace(/^(\s+|--.*|\/\*[\s\S]*?\*\/)*/, "");
