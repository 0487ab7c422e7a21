package emulator

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

const approvalField = "approval_choice"

// approval pauses or refuses a call that the person has not approved.
func (req *mcpRequest) approval(a *Account) (answer reply, paused bool) {
	tool := req.params.Name
	if !slices.Contains(req.options.MCP.Approvals, tool) {
		return reply{}, false
	}
	defer a.lock()()
	if slices.Contains(a.alwaysAllowed, tool) {
		return reply{}, false
	}
	elicitation := req.params.Meta.Capabilities.Elicitation
	if elicitation == nil || len(elicitation) > 0 && elicitation["form"] == nil {
		return req.refuse(errCannotAsk), true
	}

	choices, names := []string{"ALLOW_ONCE", "DENY_ONCE"}, []string{"Allow once", "Deny"}
	if !strings.HasPrefix(tool, "trash_") {
		choices, names = append(choices, "ALLOW_TOOL_ALWAYS"), append(names, "Always allow this tool")
	}
	// The state is bound to the arguments, so changed ones are asked about again.
	digest := sha256.Sum256(must(json.Marshal([]any{a.subject, tool, req.params.Arguments})))
	state := base64.StdEncoding.EncodeToString(digest[:])
	response, answered := req.params.InputResponses[approvalField]
	if !answered || req.params.RequestState != state {
		return req.result(http.StatusOK, object{
			"resultType": "input_required", "requestState": state,
			"inputRequests": object{approvalField: object{"method": "elicitation/create", "params": object{
				"mode": "form", "message": "Allow this agent to run **" + tool + "**?",
				"requestedSchema": object{
					"type": "object", "required": []string{approvalField},
					"properties": object{approvalField: object{"type": "string", "title": "Your choice", "enum": choices, "enumNames": names}},
				},
			}}},
		}), true
	}

	choice := response.Content[approvalField]
	if response.Action != "accept" || choice == "DENY_ONCE" || !slices.Contains(choices, choice) {
		return req.refuse(fixedErrors[UserDeniedAction]), true
	}
	if choice == "ALLOW_TOOL_ALWAYS" {
		a.alwaysAllowed = append(a.alwaysAllowed, tool)
	}
	return reply{}, false
}
