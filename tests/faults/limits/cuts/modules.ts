// Plugins' modules, written as bytes so that the tests need no compiler.

import { MB, times } from "../limit";

/** In five bytes, which read the same signed or not. */
const number = (value: number) => times(5, (index) => ((value >> (7 * index)) & 127) | (index < 4 ? 128 : 0));
const sized = (bytes: number[]) => [...number(bytes.length), ...bytes];
const name = (words: string) => sized([...Buffer.from(words)]);
const section = (id: number, ...items: number[][]) => [id, ...sized([items.length, ...items.flat()])];
const constant = (value: number) => [0x41, ...number(value)];

/** A module that makes a host call so many times, and replies with the start of the last answer in single quotes. */
export function calling(call: string, repeats: number) {
  const [I32, OPENING, CALL_AT, SHOWN] = [0x7f, '{"text":"', 4 * MB, constant(50_000)];
  const [length, at, inAnswer] = [
    [0x20, 0],
    [0x20, 1],
    [0, OPENING.length],
  ];
  const body = [
    // length = call(…); read(); length = min(length, SHOWN)
    ...times(repeats, () => [...constant(CALL_AT), ...constant(Buffer.byteLength(call)), 0x10, 1, 0x21, 0]),
    [...constant(OPENING.length), 0x10, 0, ...length, ...SHOWN, ...length, ...SHOWN, 0x49, 0x1b, 0x21, 0],
    // do { if (answer[at] == '"') answer[at] = "'" } while (++at < length)
    [0x03, 0x40, ...at, 0x2d, ...inAnswer, 0x41, 34, 0x46, 0x04, 0x40, ...at, 0x41, 39, 0x3a, ...inAnswer, 0x0b],
    [...at, 0x41, 1, 0x6a, 0x22, 1, ...length, 0x49, 0x0d, 0, 0x0b],
    // answer[length] = '"}'; reply(…)
    [...length, ...constant(0x7d22), 0x3b, ...inAnswer, 0x41, 0, ...length, 0x41, OPENING.length + 2, 0x6a, 0x10, 2],
  ].flat();
  return Buffer.from([
    ...Buffer.from("\0asm\x01\0\0\0"),
    ...section(1, [0x60, 1, I32, 0], [0x60, 2, I32, I32, 1, I32], [0x60, 2, I32, I32, 0]),
    ...section(2, ...["read", "call", "reply"].map((what, type) => [...name("reins"), ...name(what), 0, type])),
    ...section(3, [0]),
    ...section(5, [0, ...number(256)]),
    ...section(7, [...name("memory"), 2, 0], [...name("handle"), 0, 3]),
    ...section(10, sized([1, 1, I32, ...body, 0x0b])),
    ...section(11, [0, ...constant(0), 0x0b, ...name(OPENING)], [0, ...constant(CALL_AT), 0x0b, ...name(call)]),
  ]);
}

/** A module with so many full tables, whose calls go so deep, counting `handle`. */
export function recursing(tables: number, frames: number, locals: number) {
  const [I32, I64, FUNCREF] = [0x7f, 0x7e, 0x70];
  const handle = [0, ...constant(frames - 2), 0x10, 1, 0x0b];
  // if (left) down(left - 1)
  const down = [1, ...number(locals), I64, 0x20, 0, 0x04, 0x40, 0x20, 0, 0x41, 1, 0x6b, 0x10, 1, 0x0b, 0x0b];
  return Buffer.from([
    ...Buffer.from("\0asm\x01\0\0\0"),
    ...section(1, [0x60, 1, I32, 0]),
    ...section(3, [0], [0]),
    ...section(4, ...times(tables, () => [FUNCREF, 0, ...number(100_000)])),
    ...section(5, [0, 1]),
    ...section(7, [...name("memory"), 2, 0], [...name("handle"), 0, 0]),
    ...section(10, sized(handle), sized(down)),
  ]);
}
