// A page is given a folder as its files. They go to the kernel as one zip, stored and not compressed.

export type Member = { path: string; file: Blob };

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

function crc32(bytes: Uint8Array): number {
  let crc = ~0;
  for (let at = 0; at < bytes.length; at++) crc = (CRC_TABLE[(crc ^ (bytes[at] ?? 0)) & 255] ?? 0) ^ (crc >>> 8);
  return ~crc >>> 0;
}

const u16 = (value: number) => [value & 255, (value >>> 8) & 255];
const u32 = (value: number) => [...u16(value), ...u16(value >>> 16)];

const VERSION = u16(20);
const UTF8_NAMES = u16(0x800);
const STORED = u16(0);
const START_OF_1980 = u32(0x21_0000);

export async function zipOf(members: Member[], name: string): Promise<File> {
  const [entries, directory]: [BlobPart[], BlobPart[]] = [[], []];
  let [offset, directoryBytes] = [0, 0];
  for (const { path, file } of members) {
    const [bytes, named] = [new Uint8Array(await file.arrayBuffer()), new TextEncoder().encode(path)];
    const sizes = [u32(bytes.length), u32(bytes.length), u16(named.length), u16(0)];
    const facts = [VERSION, UTF8_NAMES, STORED, START_OF_1980, u32(crc32(bytes)), ...sizes].flat();
    const header = Uint8Array.from([...u32(0x04034b50), ...facts, ...named]);
    // The zeros are for a comment, a disk and attributes.
    const listed = [u32(0x02014b50), VERSION, facts, Array<number>(10).fill(0), u32(offset), [...named]].flat();
    entries.push(header, bytes);
    directory.push(Uint8Array.from(listed));
    offset += header.length + bytes.length;
    directoryBytes += listed.length;
  }
  const count = u16(members.length);
  const end = [u32(0x06054b50), u32(0), count, count, u32(directoryBytes), u32(offset), u16(0)].flat();
  return new File([...entries, ...directory, Uint8Array.from(end)], name);
}
