package toolkit

import (
	"context"
	"encoding/json"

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
	switch {
	case err != nil:
		return out, err
	case reply.Approval != nil:
		return out, &verbatim{outcome: outcomeAsked, result: reply.Approval}
	case reply.Refusal != nil:
		return out, &verbatim{outcome: string(reply.RefusalKind), result: reply.Refusal}
	}
	if err := json.Unmarshal(reply.Data, &out); err != nil {
		return out, relay.Unreadable(isWrite)
	}
	return out, nil
}
