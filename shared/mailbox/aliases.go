package mailbox

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/api/gmail/v1"
)

// Aliases are the addresses that the account may send from, the primary one included.
type Aliases []*gmail.SendAs

// Aliases leaves out unverified addresses, which Gmail would silently replace.
func (m *Mailbox) Aliases(ctx context.Context) (Aliases, error) {
	list, err := m.users.Settings.SendAs.List(me).Context(ctx).Do()
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(list.SendAs, func(alias *gmail.SendAs) bool {
		if alias.IsPrimary {
			m.account.RememberEmail(strings.ToLower(alias.SendAsEmail))
		}
		return !alias.IsPrimary && alias.VerificationStatus == "pending"
	}), nil
}

// Find returns the alias with exactly this address, or nil.
func (a Aliases) Find(address string) *gmail.SendAs {
	return a.first(func(alias *gmail.SendAs) bool { return strings.EqualFold(alias.SendAsEmail, address) })
}

// Receiving returns the alias that mail to address reaches, or nil. A +tag makes no difference.
func (a Aliases) Receiving(address string) *gmail.SendAs {
	if alias := a.Find(address); alias != nil {
		return alias
	}
	local, domain, _ := strings.Cut(address, "@")
	local, _, _ = strings.Cut(local, "+")
	return a.Find(local + "@" + domain)
}

// Default returns the alias that Gmail's own client writes from, or nil if none is known.
func (a Aliases) Default() *gmail.SendAs {
	if alias := a.first(func(alias *gmail.SendAs) bool { return alias.IsDefault }); alias != nil {
		return alias
	}
	return a.first(func(alias *gmail.SendAs) bool { return alias.IsPrimary })
}

func (a Aliases) first(matches func(*gmail.SendAs) bool) *gmail.SendAs {
	if i := slices.IndexFunc(a, matches); i >= 0 {
		return a[i]
	}
	return nil
}
