package toolkit

import (
	"bytes"
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/segmentio/encoding/json"

	"github.com/gmail-mcp/gmail-mcp/shared/failure"
	"github.com/gmail-mcp/gmail-mcp/shared/relay"
)

// Forward is the seam to Google's MCP server: it sends the cleaned arguments to
// the tool of the same name and reads the answer as our result. It can stand as
// a tool's Relay, or be wrapped where the two contracts differ.
func Forward[In, Out any](ctx context.Context, call *Call, in In) (Out, error) {
	var out Out
	isWrite := call.tool.Hints&ReadOnly == 0
	reply, err := call.relay.Call(ctx, relay.Request{
		Tool: call.tool.Name, Arguments: call.tool.Input().Relayed(in), IsWrite: isWrite,
		Token: call.caller.Token, Language: call.http.Language, From: call.request, Memory: call.Memory,
	})
	call.http.record(nil, isWrite && (reply.Data != nil || failure.Is(err, failure.UnknownOutcome)))
	_, needsAsking := errors.AsType[*jsonrpc.Error](err)
	switch {
	// An older client knows neither the error nor the question, and would take the question for success.
	case needsAsking && call.request.ProtocolVersion() < firstStatelessRevision, reply.Approval != nil && !call.CanAsk():
		return out, failure.New(failure.Denied, "Google wants the person's approval for this call, and this client cannot ask for it. They can do it in Gmail.")
	case reply.ErrorDetail != nil:
		return out, call.withDetail(err, reply.ErrorDetail)
	case err != nil:
		return out, err
	case reply.Approval != nil:
		return out, &verbatim{outcome: outcomeAsked, result: reply.Approval}
	}
	if rest, err := json.Parse(reply.Data, &out, json.ZeroCopy); err != nil || len(bytes.TrimSpace(rest)) > 0 {
		return out, relay.Unreadable(isWrite)
	}
	return out, nil
}

// withDetail words an error like any other, and adds Google's detail if the budget has room.
func (c *Call) withDetail(err error, detail map[string]any) error {
	worded, outcome, _ := c.failed(err)
	result := worded.(*mcp.CallToolResult) // only a JSON-RPC error has none, and that has no detail
	if result.Meta[relay.ErrorDetailKey] = detail; !c.Budget.Fits(result) {
		delete(result.Meta, relay.ErrorDetailKey)
	}
	return &verbatim{outcome: outcome, result: result}
}
