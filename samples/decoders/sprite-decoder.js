// A strict decoder of Sprite v1's server packets, for Node or a page. It stands for your own.
"use strict";

function check(holds, complaint) {
  if (!holds) throw new Error(complaint);
}

class Reader {
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }
  get left() {
    return this.bytes.length - this.at;
  }
  take(size) {
    check(size <= this.left, "it ends too soon");
    return this.bytes.subarray(this.at, (this.at += size));
  }
  number(size) {
    return this.take(size).reduceRight((sum, byte) => sum * 256 + byte, 0);
  }
}

function unsnappy(reader, size) {
  let declared = 0;
  for (let scale = 1, byte = 128; byte >= 128; scale *= 128) declared += ((byte = reader.number(1)) & 127) * scale;
  check(declared === size, "wrong size");
  const out = new Uint8Array(size);
  let at = 0;
  while (reader.left) {
    const tag = reader.number(1), kind = tag & 3;
    let length = (tag >> 2) + 1;
    if (kind === 0) {
      if (length > 60) length = reader.number(length - 60) + 1;
      out.set(reader.take(length), at);
      at += length;
      continue;
    }
    const back = kind === 1 ? (tag >> 5) * 256 + reader.number(1) : reader.number(kind === 2 ? 2 : 4);
    if (kind === 1) length = ((tag >> 2) & 7) + 4;
    check(back > 0 && back <= at, "a copy from before the start");
    for (; length--; at++) out[at] = out[at - back];
  }
  check(at === size, "wrong size");
  return out;
}

function paint(plane, palette) {
  const colors = new Uint32Array(Uint8Array.from(palette).buffer), pixels = new Uint32Array(plane.length);
  for (let i = 0; i < plane.length; i++) {
    check(plane[i] < colors.length, "an index without a colour");
    pixels[i] = colors[plane[i]];
  }
  return new Uint8Array(pixels.buffer);
}

async function decodePayload(payload, encoding, count, planes, inflate) {
  if (encoding === 0) return { rgba: unsnappy(payload, count * 4) };
  if (encoding === 1) return { rgba: await inflate(payload.take(payload.left)) };
  const source = encoding === 3 && planes.get(payload.number(2));
  const palette = payload.take((payload.number(1) + 1) * 4);
  const plane = encoding === 3 ? source : await inflate(payload.take(payload.left));
  check(plane, "a swap without a plane");
  return { plane, rgba: paint(plane, palette) };
}

async function readSprite(reader, type, planes, inflate) {
  const id = reader.number(2), count = reader.number(2) * reader.number(2);
  const encoding = type === 8 ? reader.number(1) : 0;
  const payload = new Reader(reader.take(reader.number(4)));
  reader.take(reader.number(2));
  check(count > 0 && count <= 2 ** 26 && encoding <= 3, "a bad size or encoding");
  const { plane, rgba } = payload.left ? await decodePayload(payload, encoding, count, planes, inflate) : {};
  check(!rgba || rgba.length === count * 4, "wrong size");
  planes.set(id, plane);
  return rgba;
}

// Resolves to the RGBA of each definition that has pixels. `inflate` undoes a whole zlib stream.
async function decodePacket(bytes, inflate) {
  const reader = new Reader(bytes), planes = new Map(), layers = new Set(), sprites = [];
  while (reader.left) {
    const type = reader.number(1);
    if (type === 1 || type === 8) {
      const rgba = await readSprite(reader, type, planes, inflate);
      if (rgba) sprites.push(rgba);
    } else if (type === 2) {
      check(layers.has(reader.take(11)[8]), "an unknown layer");
    } else if (type === 5) {
      reader.take(1);
      check(reader.number(2) * reader.number(2) > 0, "an empty viewport");
    } else if (type === 6) {
      const [layer, layerType] = reader.take(3);
      check(layerType <= 9, "an unknown type of layer");
      layers.add(layer);
    } else if (type !== 4) {
      check(type === 3 || type === 7, "an unknown message");
      reader.take(2);
    }
  }
  return sprites;
}

if (typeof module === "object") module.exports = { decodePacket };
