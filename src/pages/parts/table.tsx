import type { Child, PropsWithChildren } from "hono/jsx";

/** Each column's heading, and what a row shows under it. */
type Columns<Row> = Record<string, (row: Row) => Child>;

/** Holds what may be wider than a phone. It takes focus so that a keyboard can scroll it. */
export function Scroller({ label, children }: PropsWithChildren<{ label: string }>) {
  return (
    <section class="scroller" aria-label={label} tabindex={0}>
      {children}
    </section>
  );
}

type Props<Row> = { label: string; rows: Row[]; text: Columns<Row>; numbers?: Columns<Row> };

export function Table<Row>({ label, rows, text, numbers = {} }: Props<Row>) {
  const columns = Object.entries({ ...text, ...numbers });
  const classOf = (name: string) => (name in numbers ? "number" : undefined);
  return (
    <Scroller label={label}>
      <table class="listing">
        <thead>
          <tr>
            {columns.map(([name]) => (
              <th scope="col" class={classOf(name)}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {columns.map(([name, cell]) => (
                <td class={classOf(name)} data-name={name}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

/** Shows nothing, not even its heading, when there are no rows. */
export function TableIfAny<Row>({ heading, ...table }: Props<Row> & { heading?: Child }) {
  return table.rows.length > 0 ? (
    <>
      {heading && <h2>{heading}</h2>}
      <Table {...table} />
    </>
  ) : null;
}
