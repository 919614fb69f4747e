// @ts-check
// Compiles with Tint the WGSL files that standard input names. For each it prints "ok", or "failed" and then Tint's
// messages, each after its line number.

import { readFileSync } from "node:fs";
import { create } from "webgpu";

const gpu = create(["backend=null"]);
const adapter = await gpu.requestAdapter();
if (!adapter) throw new Error("Dawn has no adapter");
const device = await adapter.requestDevice({ requiredFeatures: ["subgroups"] });

for (const file of readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  device.pushErrorScope("validation");
  const { messages } = await device.createShaderModule({ code: readFileSync(file, "utf8") }).getCompilationInfo();
  const lines = messages.map((it) => `\t${it.lineNum} ${it.message.replaceAll("\n", " ")}`);
  console.log((await device.popErrorScope()) ? `failed${lines.join("")}` : "ok");
}
// Dawn would keep the process alive.
process.stdout.write("", () => process.exit());
