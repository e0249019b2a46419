// Runs a Rust program that was built for wasm32-unknown-unknown. A panic traps, which fails this script.
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
process.exitCode = instance.exports.main(0, 0);
console.log(`The WebAssembly program ended with status ${process.exitCode}.`);
