package emulator

import (
	"cmp"
	"strings"

	"google.golang.org/api/gmail/v1"
)

type mcpCriteria struct {
	From, To, Subject, Query, SizeComparison string
	ContainWords, DoesNotContainWords        []string
	HasAttachment                            bool
	Size                                     int32
}

type mcpAction struct{ AddLabelIDs, RemoveLabelIDs []string }

func (a *Account) mcpCreateFilter(in *mcpArguments) (any, error) {
	c := in.Criteria
	switch {
	case c.Query != "" && len(c.ContainWords)+len(c.DoesNotContainWords) > 0:
		return nil, invalidArgument("query cannot be combined with containWords or doesNotContainWords")
	case (c.Size > 0) != (c.SizeComparison == "SMALLER" || c.SizeComparison == "LARGER"):
		return nil, invalidArgument("size and sizeComparison must be given together")
	case strings.Contains(c.From+c.To, "<"):
		return nil, invalidArgument("from and to take a name or an address, not both")
	}
	filter, err := a.addFilter(gmail.Filter{
		Criteria: &gmail.FilterCriteria{
			From: c.From, To: c.To, Subject: c.Subject, HasAttachment: c.HasAttachment,
			Query: cmp.Or(c.Query, strings.Join(c.ContainWords, " OR ")), NegatedQuery: strings.Join(c.DoesNotContainWords, " "),
			Size: int64(c.Size), SizeComparison: strings.ToLower(c.SizeComparison),
		},
		Action: &gmail.FilterAction{AddLabelIds: in.Action.AddLabelIDs, RemoveLabelIds: in.Action.RemoveLabelIDs},
	})
	if err != nil {
		return nil, err
	}
	return mcpFilter(filter), nil
}

func mcpFilter(filter *gmail.Filter) object {
	c := filter.Criteria
	return object{
		"id": filter.Id,
		"criteria": sparse(object{
			"from": c.From, "to": c.To, "subject": c.Subject, "query": c.Query, "doesNotContainWords": strings.Fields(c.NegatedQuery),
			"hasAttachment": c.HasAttachment, "size": c.Size, "sizeComparison": strings.ToUpper(c.SizeComparison),
		}),
		"action": sparse(object{"addLabelIds": filter.Action.AddLabelIds, "removeLabelIds": filter.Action.RemoveLabelIds}),
	}
}

func (a *Account) mcpListFilters(in *mcpArguments) (any, error) {
	p, err := in.page()
	if err != nil {
		return nil, err
	}
	var filters []object
	next := ""
	for _, filter := range a.filters[min(p.token, uint64(len(a.filters))):] {
		if len(filters) == p.size {
			next = pageToken(p.token + uint64(p.size))
			break
		}
		filters = append(filters, mcpFilter(filter))
	}
	return sparse(object{"filters": filters, "nextPageToken": next}), nil
}
