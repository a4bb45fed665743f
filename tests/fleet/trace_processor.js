// trace_processor.js FOLDER: runs the WebAssembly build of Perfetto's trace processor that is in FOLDER. It reads
// RPC requests from standard input, and writes the replies to standard output.
"use strict";
const fs = require("fs");
const vm = require("vm");

const folder = process.argv[2];
const program = fs.readFileSync(`${folder}/trace_processor.wasm`);

// The engine is made for a browser's worker, so this stands in for the parts of one that it uses.
const worker = {
  console: new console.Console(process.stderr),
  performance,
  crypto: require("crypto").webcrypto,
  TextDecoder,
  Uint8Array,
  location: { href: "" },
  importScripts() {},
  XMLHttpRequest: class {
    response = program;
    open() {}
    send() {}
  },
};
worker.self = worker;
vm.runInNewContext(fs.readFileSync(`${folder}/engine_bundle.js`, "utf8"), worker);

const port = { postMessage: (reply) => process.stdout.write(reply) };
worker.onmessage({ data: port });
setImmediate(() => port.onmessage({ data: new Uint8Array(fs.readFileSync(0)) }));
