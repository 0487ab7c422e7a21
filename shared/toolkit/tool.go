// Package toolkit declares, lists, guards and dispatches tools.
package toolkit

import (
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gmail-mcp/gmail-mcp/shared/budget"
	"github.com/gmail-mcp/gmail-mcp/shared/config"
	"github.com/gmail-mcp/gmail-mcp/shared/schema"
)

// Effect is what a tool can do. It decides where the tool is listed and allowed.
type Effect int

// The effects. The zero value is none of them, so a tool that names no effect is never offered.
const (
	Reads   Effect = iota + 1
	Edits          // changes the mailbox, but nothing leaves it and nothing is lost
	Guarded        // touches settings, or deletes for good
	Sends          // mail leaves the mailbox
)

// Access is the lowest level that allows the effect.
func (e Effect) Access() config.Access {
	switch e {
	case Reads:
		return config.AccessRead
	case Edits:
		return config.AccessDraft
	case Guarded, Sends:
		return config.AccessConfirm
	}
	return config.AccessSend + 1
}

// Hints are MCP's tool annotations.
type Hints int

// The hints, to be combined with |.
const (
	ReadOnly Hints = 1 << iota
	Destructive
	Idempotent
	OpenWorld
)

// Tool is the whole declaration of a tool. The tags of In and Out are
// described in package schema.
type Tool[In, Out any] struct {
	Name, Title, Description string
	// RelayDescription replaces a Description that is untrue of Google's MCP server.
	RelayDescription string

	Effect Effect
	Hints  Hints
	Scopes []string // any one is enough
	// Verify tells the model how to find out whether a write with an unknown outcome happened.
	Verify string

	// Run does the work through Gmail's REST API.
	Run func(context.Context, *Call, In) (Out, error)
	// Relay does it through Google's MCP server. Without it the tool is not offered in that mode.
	Relay func(context.Context, *Call, In) (Out, error)
	// Fit cuts the result to its budget, with either upstream.
	Fit func(In, *Out, budget.Budget) error
	// Question words the approval that a Guarded change needs at the confirm level.
	Question func(context.Context, *Call, In) (string, error)
}

// Declaration is a Tool of any input and output type.
type Declaration interface{ Entry() *Entry }

// Entry is a tool as the dispatcher and the reference page see it.
type Entry struct {
	Name, Title, Description string

	Effect  Effect
	Hints   Hints
	Scopes  []string
	Relayed bool
	// Input and Output reflect on first use, which keeps that work out of the cold start.
	Input, Output func() *schema.Shape

	relayDescription, verify string
	invoke                   func(context.Context, *Call) (any, error)
}

// Entry erases the tool's types.
func (t Tool[In, Out]) Entry() *Entry {
	return &Entry{
		Name: t.Name, Title: t.Title, Description: t.Description,
		Effect: t.Effect, Hints: t.Hints, Scopes: t.Scopes, Relayed: t.Relay != nil,
		Input: sync.OnceValue(schema.For[In]), Output: sync.OnceValue(schema.For[Out]),
		relayDescription: t.RelayDescription, verify: t.Verify, invoke: t.invoke,
	}
}

func (t Tool[In, Out]) invoke(ctx context.Context, call *Call) (any, error) {
	var in In
	if err := call.tool.Input().Decode(call.request.Params.Arguments, &in, call.relay != nil); err != nil {
		return nil, err
	}
	if sized, ok := any(in).(interface{ maxBytes() int }); ok && sized.maxBytes() > 0 {
		call.Budget = budget.Budget(min(sized.maxBytes(), budget.Max))
	}
	if t.Effect == Guarded && t.Hints&ReadOnly == 0 && call.MustConfirm() {
		if err := call.approve(ctx, func() (string, error) { return t.Question(ctx, call, in) }); err != nil {
			return nil, err
		}
	}

	run := t.Run
	if call.relay != nil {
		run = t.Relay
	}
	out, err := run(ctx, call, in)
	if err == nil && t.Fit != nil {
		err = t.Fit(in, &out, call.Budget)
	}
	call.tool.Output().FillLists(&out)
	return out, err
}

// Sized is embedded in the input of a reading tool to let one call override the budget.
type Sized struct {
	MaxBytes int `json:"maxBytes,omitempty" arg:"local" doc:"Result size limit."`
}

func (s Sized) maxBytes() int { return s.MaxBytes }

// describe is the entry as tools/list gives it.
func (e *Entry) describe(relay bool) *mcp.Tool {
	description := e.Description
	if relay && e.relayDescription != "" {
		description = e.relayDescription
	}
	return &mcp.Tool{
		Name:         e.Name,
		Description:  description,
		InputSchema:  e.Input().Schema(relay),
		OutputSchema: e.Output().Schema(relay),
		Annotations: &mcp.ToolAnnotations{
			Title:           e.Title,
			ReadOnlyHint:    e.Hints&ReadOnly != 0,
			DestructiveHint: new(e.Hints&Destructive != 0),
			IdempotentHint:  e.Hints&Idempotent != 0,
			OpenWorldHint:   new(e.Hints&OpenWorld != 0),
		},
	}
}
