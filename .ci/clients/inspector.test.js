// The Inspector's command line lists and calls tools, before and after the protocol went stateless.
import assert from "node:assert/strict";
import { test } from "node:test";

import { demoToken, runNode, startDemo } from "./harness.js";

for (const era of ["legacy", "modern"]) {
  test(`the Inspector in the ${era} era`, async (t) => {
    const origin = await startDemo(t);
    async function inspect(...args) {
      const { failed, stdout, output } = await runNode(t, "@modelcontextprotocol/inspector/clients/launcher/build/index.js", [
        "--cli", "--transport", "http",
        "--server-url", `${origin}/mcp`, "--header", `Authorization: Bearer ${demoToken}`, "--stored-auth-only",
        "--protocol-era", era, "--format", "json", ...args,
      ]);
      assert.ok(!failed, output);
      assert.equal(output, stdout, "the Inspector has a complaint"); // --strict only warns of most faults
      return JSON.parse(stdout).result;
    }
    const call = async (name, args) =>
      (await inspect("--method", "tools/call", "--tool-name", name, "--tool-args-json", JSON.stringify(args))).structuredContent;

    const { tools } = await inspect("--method", "tools/list", "--strict");
    assert.ok(tools.some(({ name }) => name === "search_threads"));
    const [{ id: threadId }] = (await call("search_threads", { query: "in:inbox", pageSize: 1 })).threads;
    assert.ok((await call("get_thread", { threadId })).messages.at(-1).plaintextBody);
    assert.equal((await call("create_draft", { to: ["bob@example.org"], subject: era, body: "Hello" })).subject, era);
  });
}
