// spritecap fuzz game.pcap --persistent --pixels --exec 'node chromium-harness.js PAGE [FUNCTION]'
//
// PAGE is a file or a URL. FUNCTION is an expression in it, `decode` by default, that takes a packet
// and gives the RGBA of each sprite that has pixels, or throws. $CHROMIUM names another browser.
"use strict";

const { spawn } = require("node:child_process");
const fs = require("node:fs"), path = require("node:path"), readline = require("node:readline"), url = require("node:url");

const [page, decoder = "decode"] = process.argv.slice(2);

function startBrowser(profile) {
  const flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-component-update",
    "--disable-sync", "--disable-quic", "--remote-debugging-pipe", `--user-data-dir=${profile}`];
  if (process.getuid?.() === 0) flags.push("--no-sandbox"); // it does not start as root otherwise
  const browser = spawn(process.env.CHROMIUM ?? "chromium", flags, { stdio: ["ignore", "ignore", "inherit", "pipe", "pipe"] });
  browser.on("exit", () => process.exit(1));

  // The DevTools protocol: JSON messages, each ended by a zero byte.
  const waiting = new Map();
  let unread = "", lastId = 0;
  browser.stdio[4].setEncoding("utf8").on("data", (text) => {
    const messages = (unread + text).split("\0");
    unread = messages.pop();
    for (const { id, method, result, error } of messages.map((message) => JSON.parse(message))) {
      if (error) throw new Error(error.message);
      if (method === "Inspector.targetCrashed") throw new Error("the page crashed");
      waiting.get(id ?? method)?.(result);
      waiting.delete(id ?? method);
    }
  });
  const next = (key) => new Promise((resolve) => waiting.set(key, resolve));
  function call(method, params, sessionId) {
    browser.stdio[3].write(JSON.stringify({ id: ++lastId, method, params, sessionId }) + "\0");
    return next(lastId);
  }
  return { call, next };
}

// Returns a function that evaluates an expression in the page.
async function openPage({ call, next }) {
  const { targetId } = await call("Target.createTarget", { url: "about:blank" });
  const { sessionId } = await call("Target.attachToTarget", { targetId, flatten: true });
  await call("Page.enable", {}, sessionId);
  const loaded = next("Page.loadEventFired");
  await call("Page.navigate", { url: /^\w+:\/\//.test(page) ? page : url.pathToFileURL(page).href }, sessionId);
  await loaded;
  const evaluate = (expression) => call("Runtime.evaluate", { expression, awaitPromise: true }, sessionId);
  await evaluate(`globalThis.spritecapTry = (() => {
    ${fs.readFileSync(path.join(__dirname, "crc32.js"), "utf8")}
    return async (base64) => {
      const packet = Uint8Array.fromBase64(base64);
      try {
        return ["ok", ...(await ${decoder}(packet)).map(crc32)].join(" ");
      } catch (error) {
        return "reject " + JSON.stringify(String(error));
      }
    };
  })()`);
  return evaluate;
}

async function main() {
  let evaluate;
  for await (const file of readline.createInterface({ input: process.stdin })) {
    // The profile goes beside the mutant, where spritecap removes it even after a hang.
    evaluate ??= await openPage(startBrowser(fs.mkdtempSync(path.join(path.dirname(file), "chromium-"))));
    console.log((await evaluate(`spritecapTry("${fs.readFileSync(file, "base64")}")`)).result.value);
  }
  process.exit(0);
}

main();
