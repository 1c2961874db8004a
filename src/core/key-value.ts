/** Where a host keeps the little state that must outlast its idling. */
export interface KeyValue {
  get<T>(key: string): T | undefined;
  put<T>(key: string, value: T): void;
  delete(key: string): unknown;
  list<T>(): Iterable<[string, T]>;
}
