import DataLoader from "dataloader";
import { isRowFault } from "./each-row.ts";

/** A reply, and the place of one group in it. */
export type Placed<Reply> = [reply: Reply, index: number];

/** Lets groups that are ready at the same time share a request, which costs more than a stored verdict does. */
export function sentTogether<Reply>(
  send: (groups: object[]) => Promise<Reply>,
): (group: object, alone?: boolean) => Promise<Placed<Reply>> {
  const sendAlone = async (group: object): Promise<Placed<Reply>> => [await send([group]), 0];
  const loader = new DataLoader<object, Placed<Reply>>(
    (groups) =>
      send([...groups]).then(
        (reply) => groups.map((_, index): Placed<Reply> => [reply, index]),
        (error) => {
          if (groups.length === 1 || !isRowFault(error)) throw error;
          // A request is checked whole before anything is paid for, so finding the bad groups is free.
          return Promise.all(groups.map((group) => sendAlone(group).catch((own: Error) => own)));
        },
      ),
    { cache: false, maxBatchSize: 16, batchScheduleFn: setImmediate },
  );
  return (group, alone) => (alone ? sendAlone(group) : loader.load(group));
}
