// Preloaded into a peer: sends its requests for Google to the emulator, and lets it connect nowhere else.
const http = require("node:http");
const https = require("node:https");
const net = require("node:net");

const emulator = new URL(process.env.EMULATOR_URL);

const { fetch } = globalThis;
globalThis.fetch = (url, options) => {
  const { pathname, search } = new URL(url);
  return fetch(emulator.origin + pathname + search, options);
};

https.request = (options, ...rest) =>
  http.request({ ...options, protocol: "http:", host: emulator.hostname, hostname: emulator.hostname, port: emulator.port, agent: undefined }, ...rest);

const { connect } = net.Socket.prototype;
net.Socket.prototype.connect = function (...args) {
  const [{ host, port }] = args.flat();
  if (host !== emulator.hostname || String(port) !== emulator.port) throw new Error(`refusing to connect to ${host}:${port}`);
  return connect.apply(this, args);
};
