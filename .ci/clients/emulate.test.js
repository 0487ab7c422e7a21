// The main tools against emulate, a Gmail emulator that shares no code and no author with ours.
import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";

import { connect, forwarding, installed, program, scratch, serve, start } from "./harness.js";

const owner = "ada@example.com";
const token = "ada-token";
const mail = { user_email: owner, to: owner, label_ids: ["INBOX", "UNREAD"] };
const seed = {
  tokens: { [token]: { login: owner } },
  google: {
    users: [{ email: owner, name: "Ada" }],
    messages: [
      { ...mail, id: "a1", from: "bob@example.org", subject: "Lunch", body_text: "Noon at the harbour?" },
      { ...mail, id: "a2", from: "cy@example.org", subject: "Report", body_html: "<p>The <b>figures</b> are in.</p>" },
    ],
  },
};

// What emulate lacks.
const supplied = {
  "/tokeninfo": { aud: "check", expires_in: "3600", scope: "https://www.googleapis.com/auth/gmail.modify" },
  "/gmail/v1/users/me/profile": { emailAddress: owner, historyId: "1" },
};

// Its history IDs have 21 digits, and Gmail's fit 64 bits.
const shortenHistoryIDs = (json) => json.replaceAll(/"(historyId|id)":"(\d{19})\d{2}"/g, '"$1":"$2"');

// Its search negates only label:, and takes -in:draft for a word to look for.
const respellNegations = (url) => url.replaceAll("-in%3A", "-label%3A");

const completing = (origin) => async (request, response) => {
  response.setHeader("Content-Type", "application/json");
  const ready = supplied[request.url.split("?")[0]];
  if (ready) return response.end(JSON.stringify(ready));

  const body = await buffer(request);
  const { authorization, "content-type": type = "application/json" } = request.headers;
  const answer = await fetch(origin + respellNegations(request.url), {
    method: request.method,
    headers: { authorization, "content-type": type },
    body: body.length > 0 ? body : undefined,
  });
  response.writeHead(answer.status).end(shortenHistoryIDs(await answer.text()));
};

test("the main tools work against emulate", async (t) => {
  const seedFile = `${await scratch(t)}/seed.json`;
  await writeFile(seedFile, JSON.stringify(seed));
  const emulate = await start(t, (port) => ({
    command: process.execPath,
    args: [installed("emulate/dist/index.js"), "start", "--service", "google", "--host", "127.0.0.1", "--port", port, "--seed", seedFile],
  }));
  const google = await serve(t, completing(emulate));
  const origin = await start(t, (PORT) => ({
    command: program("gmail-mcp"),
    env: { PORT, GMAIL_MCP_GOOGLE_URL: google, GMAIL_MCP_CLIENT_IDS: "check", GMAIL_MCP_ACCESS: "send" },
  }));
  const { call } = await connect(t, `${origin}/mcp`, forwarding(token));
  // What the mailbox holds is read from emulate itself.
  const stored = async (path) => (await fetch(`${emulate}/gmail/v1/users/me/${path}`, forwarding(token).requestInit)).json();
  const { threadId } = await stored("messages/a1");

  await t.test("search and read", async () => {
    assert.deepEqual((await call("search_threads", { query: "from:bob@example.org" })).threads.map(({ id }) => id), [threadId]);
    assert.deepEqual((await call("search_messages", { query: "in:inbox" })).messages.map(({ subject }) => subject).sort(), ["Lunch", "Report"]);
    assert.equal((await call("get_thread", { threadId })).messages[0].plaintextBody, "Noon at the harbour?");
    assert.match((await call("get_message", { messageId: "a2", messageFormat: "PLAIN_TEXT" })).plaintextBody, /The \W*figures\W* are in/);
  });

  await t.test("a draft keeps its attachment through an edit, and is sent", async () => {
    const attachments = [{ filename: "menu.txt", mimeType: "text/plain", content: btoa("Fish soup") }];
    const { id: draftId } = await call("create_draft", { to: ["cy@example.org"], subject: "Menu", body: "First", attachments });
    await call("update_draft", { draftId, body: "Grüße, second" });
    assert.equal((await call("get_draft", { draftId })).plaintextBody.trim(), "Grüße, second");
    assert.deepEqual((await call("list_drafts")).drafts.map(({ id }) => id), [draftId]);

    const { id: messageId } = await call("send_message", { draftId });
    assert.ok((await stored(`messages/${messageId}`)).labelIds.includes("SENT"));
    const [file] = (await call("get_message", { messageId })).attachments;
    assert.equal((await call("get_attachment", { messageId, attachmentId: file.id })).text, "Fish soup");
  });

  await t.test("a reply joins its thread", async () => {
    const sent = await call("reply", { messageId: "a1", body: "Yes." });
    assert.deepEqual(sent.toRecipients, ["bob@example.org"]);
    assert.deepEqual((await stored(`threads/${threadId}`)).messages.map(({ id }) => id).sort(), ["a1", sent.id].sort());
  });

  await t.test("labels and trash", async () => {
    const { labelId } = await call("create_label", { displayName: "Food" });
    assert.ok((await call("list_labels")).labels.some(({ name }) => name === "Food"));
    for (const [tool, args, label, present] of [
      ["label_thread", { threadId, labelIds: ["Food"] }, labelId, true],
      ["unlabel_message", { messageId: "a1", labelIds: ["UNREAD"] }, "UNREAD", false],
      ["trash_message", { messageId: "a1" }, "TRASH", true],
      ["untrash_message", { messageId: "a1" }, "TRASH", false],
    ]) {
      await call(tool, args);
      assert.equal((await stored("messages/a1")).labelIds.includes(label), present, tool);
    }
  });
});
