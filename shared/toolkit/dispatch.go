package toolkit

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gmail-mcp/gmail-mcp/shared/auth"
	"github.com/gmail-mcp/gmail-mcp/shared/budget"
	"github.com/gmail-mcp/gmail-mcp/shared/config"
	"github.com/gmail-mcp/gmail-mcp/shared/failure"
	"github.com/gmail-mcp/gmail-mcp/shared/gmailapi"
	"github.com/gmail-mcp/gmail-mcp/shared/mailbox"
	"github.com/gmail-mcp/gmail-mcp/shared/relay"
	"github.com/gmail-mcp/gmail-mcp/shared/seal"
)

// CallTimeout is the longest that one tool call may take.
const CallTimeout = 50 * time.Second

// Services are the parts of the process that calls use.
type Services struct {
	Config   *config.Config
	Verifier *auth.Verifier
	Gmail    *gmailapi.Pool
	Relay    *relay.Client
	Sealer   *seal.Sealer
	Now      func() time.Time
	Log      func(Record)
}

// Record is what may be logged of a call: nothing from its arguments or its mail.
type Record struct {
	Tool, Outcome string
	Duration      time.Duration
	QuotaUnits    int
	Client, User  string
	Trace         string
	Stack         string // after a panic
}

// Dispatcher answers tools/list and tools/call.
type Dispatcher struct {
	Services
	tools   []*Entry
	listing func() []*mcp.Tool // in the order of tools
}

// NewDispatcher fails when the settings name a tool that cannot be offered.
func NewDispatcher(services Services, declarations []Declaration) (*Dispatcher, error) {
	d := &Dispatcher{Services: services}
	for _, declaration := range declarations {
		d.tools = append(d.tools, declaration.Entry())
	}
	d.listing = sync.OnceValue(func() (listing []*mcp.Tool) {
		for _, tool := range d.tools {
			listing = append(listing, tool.describe(d.Config.Relay))
		}
		return listing
	})
	for _, name := range d.Config.Tools {
		tool, err := d.find(name)
		if err == nil && d.Config.Relay && !tool.Relayed {
			err = fmt.Errorf("%s is not available with the google-mcp upstream", name)
		}
		if err != nil {
			return nil, fmt.Errorf("%sTOOLS: %w", config.Prefix, err)
		}
	}
	return d, nil
}

// Serve has server offer the tools and the given prompts. It takes the tool
// methods over from the SDK, whose own registry knows no per-request policy and
// validates every schema at start.
func (d *Dispatcher) Serve(server *mcp.Server, prompts []Prompt) {
	for _, prompt := range prompts {
		prompt.addTo(server)
	}
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if call, ok := request.(*mcp.CallToolRequest); ok {
				return d.call(requestFrom(ctx), call)
			}
			result, err := next(ctx, method, request)
			if err != nil {
				return nil, err
			}
			switch list := result.(type) {
			case *mcp.ListToolsResult:
				for i, tool := range d.tools {
					if requestFrom(ctx).Policy.refusal(tool) == nil {
						list.Tools = append(list.Tools, d.listing()[i])
					}
				}
			case *mcp.ListPromptsResult:
				list.Prompts = usablePrompts(list.Prompts, prompts, d.Offered(requestFrom(ctx).Policy))
			}
			return result, nil
		}
	})
}

func (d *Dispatcher) call(shared *Request, request *mcp.CallToolRequest) (mcp.Result, error) {
	ctx, cancel := context.WithTimeout(shared.gone, CallTimeout)
	defer cancel()
	call := &Call{
		Policy: shared.Policy, Budget: budget.Budget(d.Config.ResultBytes), Memory: shared.Memory, Now: d.Now(),
		dispatcher: d, http: shared, request: request, usage: &gmailapi.Usage{},
	}

	started := time.Now()
	record := Record{Outcome: outcomeOK, Trace: shared.Trace}
	result, err := d.run(ctx, call)
	if err != nil {
		record.Stack = failure.From(err).Stack
		result, record.Outcome, err = call.failed(err)
	}
	shared.record(nil, call.usage.Changed() || call.usage.Uncertain())

	record.Duration, record.QuotaUnits = time.Since(started), call.usage.Units()
	if call.tool != nil {
		record.Tool = call.tool.Name
	}
	if call.caller != nil {
		record.Client, record.User = call.caller.ClientID, call.caller.LogName()
	}
	d.Log(record)
	return result, err
}

// run is the one way to a tool: caller, policy, scopes, arguments, work, budget.
func (d *Dispatcher) run(ctx context.Context, call *Call) (_ mcp.Result, err error) {
	defer failure.Recover(&err)
	tool, unknown := d.find(call.request.Params.Name)
	call.tool = tool
	if err := d.identify(ctx, call); err != nil {
		return nil, err
	}
	if unknown != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: unknown.Error()}
	}
	if err := call.Policy.refusal(tool); err != nil {
		return nil, err
	}
	if !call.caller.HasAny(tool.Scopes...) {
		return nil, failure.New(failure.MissingScope, "The token's scopes do not cover %s.", tool.Name)
	}
	out, err := tool.invoke(ctx, call)
	if err != nil {
		return nil, err
	}
	return call.succeeded(ctx, out)
}

// identify finds the caller, connects the upstream, and applies the list of users.
func (d *Dispatcher) identify(ctx context.Context, call *Call) (err error) {
	call.caller, err = d.Verifier.Verify(ctx, call.http.Authorization, call.http.Resource)
	if err != nil {
		return unidentified{err}
	}
	if d.Config.Relay {
		call.relay = d.Relay
	} else {
		client, err := d.Gmail.Client(ctx, call.caller.Token, call.caller.Key, call.Memory)
		if err != nil {
			return err
		}
		call.Mailbox, call.usage = mailbox.New(client, call.caller.Identity), client.Usage
	}
	if len(d.Config.Users) == 0 {
		return nil
	}

	address := call.caller.Email()
	if address == "" && d.Config.Relay {
		return failure.New(failure.UserRefused, "This server admits only listed users, and the token names none. Get one with the openid and email scopes.")
	} else if address == "" {
		if address, err = call.Mailbox.Address(ctx); err != nil {
			return unidentified{err}
		}
	}
	if !d.Config.Users.Allows(address) {
		return failure.New(failure.UserRefused, "This account is not among the server's users (GMAIL_MCP_USERS).")
	}
	return nil
}

// scopesToAsk is what a challenge names: all that the call can need, at once.
func (c *Call) scopesToAsk(cause failure.Kind) []string {
	if cause != failure.MissingScope || c.tool == nil {
		return auth.ScopesFor(c.Policy.Access)
	}
	scopes := auth.ScopesFor(min(c.tool.Effect.Access(), config.AccessDraft))
	if slices.Contains(c.tool.Scopes, auth.ScopeSettings) && c.tool.Hints&ReadOnly == 0 {
		scopes = append(scopes, auth.ScopeSettings)
	}
	return scopes
}
