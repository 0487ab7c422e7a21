package testbed

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"reflect"
	"strings"
)

// Revision is the stateless protocol revision, in which a client can be asked.
const Revision = "2026-07-28"

// Args are a tool's arguments, or any other JSON object.
type Args = map[string]any

// Response is an HTTP answer, with its body as JSON where it is that.
type Response struct {
	Status int
	Header http.Header
	Body   string
	JSON
}

// Data is a tool result's structuredContent.
func (r Response) Data() JSON { return r.At("result.structuredContent") }

// Shown is the text that the model reads.
func (r Response) Shown() string { return r.Text("result.content.0.text") }

// IsError reports whether the answer is a tool's error result.
func (r Response) IsError() bool { return r.Status == http.StatusOK && r.Bool("result.isError") }

// Post sends a body to the endpoint. headers are names and values in turn; an empty value removes a header.
func (b *Bed) Post(body string, headers ...string) Response {
	b.t.Helper()
	return b.Do(http.MethodPost, b.Path, strings.NewReader(body), headers...)
}

// Do sends any request to the server.
func (b *Bed) Do(method, path string, body io.Reader, headers ...string) Response {
	b.t.Helper()
	request, err := http.NewRequest(method, b.Origin+path, body)
	if err != nil {
		b.t.Fatalf("%v", err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	if b.Token != "" {
		request.Header.Set("Authorization", "Bearer "+b.Token)
	}
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Del(headers[i]); headers[i+1] != "" {
			request.Header.Set(headers[i], headers[i+1])
		}
	}
	request.Host = request.Header.Get("Host")

	response, err := http.DefaultClient.Do(request)
	if err != nil {
		b.t.Fatalf("%v", err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		b.t.Fatalf("%v", err)
	}
	return Response{response.StatusCode, response.Header, string(answer), Parse(string(answer))}
}

// Request is the JSON of one JSON-RPC request.
func Request(id int, method string, params Args) string {
	encoded, err := json.Marshal(Args{"jsonrpc": "2.0", "id": id, "method": method, "params": params})
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

// Call calls a tool as the simplest client does: with no handshake and no way to ask the person.
func (b *Bed) Call(tool string, args Args) Response {
	b.t.Helper()
	return b.Post(Request(1, "tools/call", Args{"name": tool, "arguments": args}))
}

// CallAsking calls a tool as a client that can show forms. more is added to the request's params.
func (b *Bed) CallAsking(tool string, args, more Args) Response {
	b.t.Helper()
	params := Args{"name": tool, "arguments": args, "_meta": Args{
		"io.modelcontextprotocol/protocolVersion":    Revision,
		"io.modelcontextprotocol/clientInfo":         Args{"name": "test-agent", "version": "1"},
		"io.modelcontextprotocol/clientCapabilities": Args{"elicitation": Args{"form": Args{}}},
	}}
	maps.Copy(params, more)
	return b.Post(Request(1, "tools/call", params), "MCP-Protocol-Version", Revision, "Mcp-Method", "tools/call", "Mcp-Name", tool)
}

// OK calls a tool that must succeed, and returns its result.
func (b *Bed) OK(tool string, args Args) JSON {
	b.t.Helper()
	response := b.Call(tool, args)
	if response.Status != http.StatusOK || response.IsError() || response.Data().Value == nil {
		b.t.Fatalf("%s failed with HTTP %d: %.1000s", tool, response.Status, response.Body)
	}
	shown := Parse(response.Shown())
	if !reflect.DeepEqual(shown.Value, response.Data().Value) {
		b.t.Fatalf("%s: the text and structuredContent differ: %.1000s", tool, response.Body)
	}
	return shown
}

// Fails calls a tool that must give an error result containing each of the phrases, and returns its text.
func (b *Bed) Fails(tool string, args Args, phrases ...string) string {
	b.t.Helper()
	response := b.Call(tool, args)
	if !response.IsError() {
		b.t.Fatalf("%s should have failed, but gave HTTP %d: %.1000s", tool, response.Status, response.Body)
	}
	for _, phrase := range phrases {
		if !strings.Contains(response.Shown(), phrase) {
			b.t.Fatalf("%s: the error lacks %q: %s", tool, phrase, response.Shown())
		}
	}
	return response.Shown()
}

// Tools returns what tools/list gives.
func (b *Bed) Tools() JSON {
	b.t.Helper()
	return b.Post(Request(1, "tools/list", nil)).At("result.tools")
}
