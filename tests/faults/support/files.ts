// Files that are small on disk and huge once opened.

import { truncateSync } from "node:fs";
import { crc32, deflateRawSync, deflateSync } from "node:zlib";
import { write } from "./rig";

/** Zeros after `start` that take no room. */
export function sparse(path: string, bytes: number, start: string | Buffer = "") {
  truncateSync(write(path, start), bytes);
  return path;
}

/** The start, padded to exactly so many bytes with lines of comment. */
export const padded = (start: string, bytes: number, comment = "#") =>
  `${start}\n`
    .padEnd(bytes - 1, `${comment.padEnd(79, "x")}\n`)
    .replace(/\n[/]?$/, (end) => " ".repeat(end.length))
    .concat("\n");

function numbers(bytes: 2 | 4, ...values: number[]) {
  const buffer = Buffer.alloc(bytes * values.length);
  for (const [index, value] of values.entries()) buffer.writeUIntLE(value, index * bytes, bytes);
  return buffer;
}

/** A black PNG, of one bit a pixel; or one in colour, whose rows `paint` gives. */
export function png(width: number, height: number, paint?: (bytes: number) => Buffer) {
  const chunk = (type: string, data: Buffer) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return [numbers(4, data.length).swap32(), body, numbers(4, crc32(body)).swap32()];
  };
  const header = Buffer.concat([
    numbers(4, width, height).swap32(),
    Buffer.from([...(paint ? [8, 2] : [1, 0]), 0, 0, 0]),
  ]);
  const pixels = deflateSync(
    paint
      ? Buffer.concat(Array.from({ length: height }, () => paint(1 + 3 * width).fill(0, 0, 1)))
      : Buffer.alloc((Math.ceil(width / 8) + 1) * height),
  );
  const signature = Buffer.from("89504e470d0a1a0a", "hex");
  return Buffer.concat([
    signature,
    ...chunk("IHDR", header),
    ...chunk("IDAT", pixels),
    ...chunk("IEND", Buffer.alloc(0)),
  ]);
}

const NOTHING = deflateRawSync("");

/**
 * A number stands for so many spaces. With `claimed`, each such file says that it has that size instead.
 * With `start`, the zip is to follow so many other bytes.
 */
export function zip(files: Record<string, string | Buffer | number>, claimed?: number, start = 0) {
  const [bodies, directory]: [Buffer[], Buffer[]] = [[], []];
  let offset = start;
  for (const [path, content] of Object.entries(files)) {
    const bytes = typeof content === "number" ? Buffer.alloc(content, " ") : Buffer.from(content);
    const size = typeof content === "number" ? (claimed ?? content) : bytes.length;
    const [name, packed] = [Buffer.from(path), bytes.length ? deflateRawSync(bytes, { level: 1 }) : NOTHING];
    const facts = [
      numbers(2, 20, 0, 8, 0, 33),
      numbers(4, crc32(bytes), packed.length, size),
      numbers(2, name.length, 0),
    ];
    const body = Buffer.concat([numbers(4, 0x04034b50), ...facts, name, packed]);
    bodies.push(body);
    directory.push(numbers(4, 0x02014b50), numbers(2, 20), ...facts, numbers(2, 0, 0, 0), numbers(4, 0, offset), name);
    offset += body.length;
  }
  const list = Buffer.concat(directory);
  const count = Math.min(bodies.length, 0xffff);
  const wide = count === 0xffff ? zip64End(bodies.length, list.length, offset) : [];
  const end = [numbers(4, 0x06054b50), numbers(2, 0, 0, count, count), numbers(4, list.length, offset)];
  return Buffer.concat([...bodies, list, ...wide, ...end, numbers(2, 0)]);
}

/** Holds a count of files that 16 bits do not. Each number of 64 bits is written as two of 32. */
const zip64End = (count: number, listBytes: number, listOffset: number) => [
  numbers(4, 0x06064b50, 44, 0),
  numbers(2, 45, 45),
  numbers(4, 0, 0, count, 0, count, 0, listBytes, 0, listOffset, 0),
  numbers(4, 0x07064b50, 0, listOffset + listBytes, 0, 1),
];
