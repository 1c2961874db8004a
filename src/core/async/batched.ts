import DataLoader from "dataloader";

/**
 * Gathers single calls into batches. A call that comes while a batch is out waits for the next, so a quiet object
 * adds no delay and a busy one makes few round trips.
 */
export function batched<In, Out>(
  run: (inputs: In[]) => Promise<(Out | Error)[]>,
  maxBatchSize = 256,
): (input: In) => Promise<Out> {
  let previous: Promise<unknown> = Promise.resolve();
  const loader = new DataLoader<In, Out>(
    (inputs) => {
      const batch = run([...inputs]);
      previous = batch.catch(() => undefined);
      return batch;
    },
    { cache: false, maxBatchSize, batchScheduleFn: (dispatch) => void previous.then(dispatch) },
  );
  return (input) => loader.load(input);
}

/** For a batch that gives nothing back. */
export function batchedWrite<In>(
  write: (inputs: In[]) => Promise<void>,
  maxBatchSize?: number,
): (input: In) => Promise<void> {
  return batched<In, void>(async (inputs) => {
    await write(inputs);
    return inputs.map(() => undefined);
  }, maxBatchSize);
}
