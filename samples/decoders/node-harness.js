// spritecap fuzz game.pcap --persistent --pixels --exec 'node node-harness.js'
"use strict";

const fs = require("node:fs"), readline = require("node:readline"), zlib = require("node:zlib");
const { decodePacket } = require("./sprite-decoder.js");

function inflate(stream) {
  const { buffer, engine } = zlib.inflateSync(stream, { info: true });
  if (engine.bytesWritten < stream.length) throw new Error("bytes follow the stream");
  return buffer;
}

// Call your decoder here, with empty state. Give the RGBA of each sprite that has pixels, or throw.
const decode = (packet) => decodePacket(packet, inflate);

readline.createInterface({ input: process.stdin }).on("line", async (path) => {
  try {
    console.log(["ok", ...(await decode(fs.readFileSync(path))).map((rgba) => zlib.crc32(rgba))].join(" "));
  } catch (error) {
    console.log("reject", JSON.stringify(String(error)));
  }
});
