package tools

import (
	"context"

	"google.golang.org/api/gmail/v1"

	"github.com/gmail-mcp/gmail-mcp/shared/failure"
	"github.com/gmail-mcp/gmail-mcp/shared/mailbox"
	"github.com/gmail-mcp/gmail-mcp/shared/toolkit"
)

var profileTools = []toolkit.Declaration{getProfile}

type alias struct {
	EmailAddress string `json:"emailAddress"`
	DisplayName  string `json:"displayName,omitempty"`
	IsDefault    bool   `json:"isDefault,omitempty"`
	HasSignature bool   `json:"hasSignature,omitempty"`
}

type profile struct {
	EmailAddress      string   `json:"emailAddress"`
	MessagesTotal     int64    `json:"messagesTotal,omitempty"`
	ThreadsTotal      int64    `json:"threadsTotal,omitempty"`
	Aliases           []alias  `json:"aliases,omitempty"`
	Access            string   `json:"access"`
	AllowedRecipients []string `json:"allowedRecipients,omitempty"`
	Tools             []string `json:"tools"`
	Note              string   `json:"note,omitempty"`
}

var getProfile = toolkit.Tool[toolkit.Sized, profile]{
	Name:        "get_profile",
	Title:       "Show the account",
	Description: "Tells which account this is, the aliases it can write from, and what this server allows.",
	Effect:      toolkit.Reads, Hints: readHints, Scopes: scopes("readonly", "compose", "metadata"),
	Run: func(ctx context.Context, call *toolkit.Call, _ toolkit.Sized) (profile, error) {
		out := profile{Access: call.Policy.Access.String(), AllowedRecipients: call.Policy.Recipients, Tools: call.OfferedTools()}
		var account *gmail.Profile
		var aliases mailbox.Aliases
		if err := mailbox.Together(ctx,
			func(ctx context.Context) (err error) { account, err = call.Mailbox.Profile(ctx); return err },
			func(ctx context.Context) (err error) {
				if aliases, err = call.Mailbox.Aliases(ctx); failure.Is(err, failure.MissingScope) {
					out.Note, err = "The token's scopes do not show the aliases.", nil
				}
				return err
			},
		); err != nil {
			return out, err
		}
		out.EmailAddress, out.MessagesTotal, out.ThreadsTotal = account.EmailAddress, account.MessagesTotal, account.ThreadsTotal
		for _, a := range aliases {
			out.Aliases = append(out.Aliases, alias{a.SendAsEmail, a.DisplayName, a == aliases.Default(), a.Signature != ""})
		}
		return out, nil
	},
}
