package toolkit

import (
	"context"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Prompt is a ready-made request that a person can pick in their client.
type Prompt struct {
	Name, Title, Description string
	Text                     string
	Needs                    []string // it is listed only where these tools are
}

func (p Prompt) addTo(server *mcp.Server) {
	server.AddPrompt(&mcp.Prompt{Name: p.Name, Title: p.Title, Description: p.Description},
		func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			return &mcp.GetPromptResult{
				Description: p.Description,
				Messages:    []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: p.Text}}},
			}, nil
		})
}

// usablePrompts drops the listed prompts that need a tool which is not offered.
func usablePrompts(listed []*mcp.Prompt, prompts []Prompt, offered []string) []*mcp.Prompt {
	for _, prompt := range prompts {
		if slices.ContainsFunc(prompt.Needs, func(tool string) bool { return !slices.Contains(offered, tool) }) {
			listed = slices.DeleteFunc(listed, func(p *mcp.Prompt) bool { return p.Name == prompt.Name })
		}
	}
	return listed
}
