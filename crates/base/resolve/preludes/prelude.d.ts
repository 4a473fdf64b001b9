export interface Iterable<T> {
  __each__(): T;
  next(): { value: T };
}
export class Array<T> implements Iterable<T> {
  __getitem__(): T;
  at(): T;
  pop(): T;
  shift(): T;
  push(item: T): number;
  find(test: (item: T) => unknown): T;
  findLast(test: (item: T) => unknown): T;
  findIndex(test: (item: T) => unknown): number;
  some(test: (item: T) => unknown): boolean;
  every(test: (item: T) => unknown): boolean;
  forEach(visit: (item: T) => void): void;
  filter(test: (item: T) => unknown): T[];
  map<U>(change: (item: T) => U): U[];
  flatMap<U>(change: (item: T) => U[] | U): U[];
  reduce<U>(step: (total: U, item: T) => U, first: U): U;
  reduceRight<U>(step: (total: U, item: T) => U, first: U): U;
  sort(compare: (a: T, b: T) => number): T[];
  toSorted(compare: (a: T, b: T) => number): T[];
  slice(): T[];
  splice(): T[];
  concat(): T[];
  reverse(): T[];
  fill(): T[];
  values(): Iterable<T>;
  entries(): Iterable<[number, T]>;
  static from<U>(items: Iterable<U>): U[];
}
export class Set<T> implements Iterable<T> {
  constructor(items: Iterable<T>);
  forEach(visit: (item: T) => void): void;
  keys(): Iterable<T>;
  values(): Iterable<T>;
}
export class Map<K, V> implements Iterable<[K, V]> {
  get(): V;
  forEach(visit: (value: V, key: K) => void): void;
  keys(): Iterable<K>;
  values(): Iterable<V>;
  entries(): Iterable<[K, V]>;
}
export class WeakMap<K, V> extends Map<K, V> {}
export class WeakRef<T> {
  constructor(value: T);
  deref(): T;
}
export class Promise<T> {
  __awaited__(): T;
  then<U>(next: (value: T) => Promise<U> | U): Promise<U>;
  catch(): Promise<T>;
  finally(): Promise<T>;
  static resolve<U>(value: Promise<U> | U): Promise<U>;
  static all<U>(values: Iterable<Promise<U> | U>): Promise<U[]>;
}
export interface Record<K, V> {
  __getitem__(): V;
}
export class Object {
  static values<V>(record: Record<string, V>): V[];
  static entries<V>(record: Record<string, V>): [string, V][];
  static freeze<T>(value: T): T;
  static assign<A, B>(target: A, source: B): A & B;
}
export interface Guard<T> {
  __guarded__(): T;
}
export interface string {}

export type ReadonlyArray<T> = T[];
export type ArrayLike<T> = T[];
export type ReadonlySet<T> = Set<T>;
export type ReadonlyMap<K, V> = Map<K, V>;
export type PromiseLike<T> = Promise<T>;
export type Iterator<T> = Iterable<T>;
export type IterableIterator<T> = Iterable<T>;
export type Generator<T> = Iterable<T>;
export type AsyncIterable<T> = Iterable<T>;
export type AsyncGenerator<T> = Iterable<T>;
export type Partial<T> = T;
export type Required<T> = T;
export type Readonly<T> = T;
export type NonNullable<T> = T;
export type Pick<T> = T;
export type Omit<T> = T;
export type Exclude<T> = T;
export type Extract<T> = T;
