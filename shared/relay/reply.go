package relay

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gmail-mcp/gmail-mcp/shared/failure"
)

// envelope is a JSON-RPC response. The SDK's own result type would decode the
// data into maps, only for us to encode it again.
type envelope struct {
	Error  *jsonrpc.Error
	Result *struct {
		Content           []struct{ Text string }
		StructuredContent json.RawMessage
		IsError           bool
		InputRequests     mcp.InputRequestMap
		RequestState      string
		Meta              mcp.Meta        `json:"_meta"`
		Tools             json.RawMessage // what Google answers when the service is off
	}
}

func (e envelope) text() string {
	if e.Result == nil {
		return ""
	}
	var text strings.Builder
	for _, block := range e.Result.Content {
		text.WriteString(block.Text)
	}
	return text.String()
}

func readReply(response *http.Response, body []byte, isWrite bool) (Reply, error) {
	answer := readEnvelope(response.Header.Get("Content-Type"), body)
	result, text := answer.Result, answer.text()
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized:
		return Reply{}, failure.New(failure.Unauthenticated,
			"Google's MCP server rejected the token: it has expired, or its OAuth client is not marked as used by an AI agent.")
	case status == http.StatusForbidden && result != nil && result.Tools != nil:
		return Reply{}, failure.New(failure.APIDisabled,
			"Google's MCP server is not enabled in the project that owns the token's OAuth client. Its owner must enable gmailmcp.googleapis.com.")
	case status == http.StatusForbidden:
		return Reply{}, failure.New(failure.MissingScope, "Google's MCP server refused the token's scopes. %s", text)
	case status == http.StatusTooManyRequests:
		return Reply{}, failure.New(failure.Quota, "The quota of Google's MCP server is spent; the sign-in is fine. Try again later. %s", text)
	case status >= http.StatusInternalServerError:
		return Reply{}, Unreadable(isWrite)
	case answer.Error != nil:
		return Reply{}, answer.Error
	case result == nil:
		return Reply{}, Unreadable(isWrite)
	case result.InputRequests != nil || result.RequestState != "":
		return Reply{Approval: &mcp.CallToolResult{InputRequests: result.InputRequests, RequestState: result.RequestState}}, nil
	case result.IsError:
		delete(result.Meta, mcp.MetaKeyServerInfo)
		refusal := &mcp.CallToolResult{IsError: true, Meta: result.Meta, Content: []mcp.Content{&mcp.TextContent{Text: text}}}
		return Reply{Refusal: refusal, RefusalKind: refusalKind(result.Meta)}, nil
	case result.StructuredContent != nil && string(result.StructuredContent) != "null":
		return Reply{Data: result.StructuredContent}, nil
	case text == "":
		return Reply{Data: json.RawMessage("{}")}, nil
	}
	return Reply{Data: json.RawMessage(text)}, nil
}

// refusalKind reads Google's optional error detail, for the log line.
func refusalKind(meta mcp.Meta) failure.Kind {
	detail, _ := meta["google.com/error"].(map[string]any)
	switch detail["status"] {
	case "FAILED_PRECONDITION", "PERMISSION_DENIED":
		return failure.Denied
	case "NOT_FOUND":
		return failure.NotFound
	case "RESOURCE_EXHAUSTED":
		return failure.Quota
	case "INTERNAL", "UNAVAILABLE":
		return failure.Unavailable
	}
	return failure.Invalid
}

// readEnvelope finds the response in a JSON body, or among the events of a
// stream. It returns an empty envelope when there is none.
func readEnvelope(contentType string, body []byte) envelope {
	candidates := [][]byte{body}
	if strings.HasPrefix(contentType, "text/event-stream") {
		candidates = eventData(body)
	}
	for _, candidate := range candidates {
		var answer envelope
		if json.Unmarshal(candidate, &answer) == nil && (answer.Result != nil || answer.Error != nil) {
			return answer
		}
	}
	return envelope{}
}

func eventData(stream []byte) (events [][]byte) {
	var data []byte
	for line := range bytes.Lines(stream) {
		if piece, isData := bytes.CutPrefix(line, []byte("data:")); isData {
			data = append(data, piece...)
		} else if len(bytes.TrimSpace(line)) == 0 {
			events, data = append(events, data), nil
		}
	}
	return append(events, data)
}
