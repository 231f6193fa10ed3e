/**
 * `T`, with some of its keys optional. Programs build values of the client's types too, as in their tests, so a key
 * that a released type lacked is never required.
 */
export type Lenient<T, Keys extends keyof T> = Omit<T, Keys> & Partial<Pick<T, Keys>>;
