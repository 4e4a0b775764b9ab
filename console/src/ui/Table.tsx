import type { ComponentChildren } from "preact";

export interface TableColumn<T> {
  title: string;
  /** The cells' classes, such as "number". */
  look?: string;
  cell(item: T): ComponentChildren;
}

interface Props<T> {
  label: string;
  columns: TableColumn<T>[];
  items: T[];
  keyOf?(item: T): string;
}

export function Table<T>({ label, columns, items, keyOf }: Props<T>) {
  return (
    <div class="scroll">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map((column, at) => (
              <th key={at} scope="col" class={column.look}>
                {column.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.map((item, row) => (
            <tr key={keyOf?.(item) ?? row}>
              {columns.map((column, at) => (
                <td key={at} class={column.look}>
                  {column.cell(item)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
