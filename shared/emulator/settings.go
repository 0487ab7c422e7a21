package emulator

import (
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"google.golang.org/api/gmail/v1"
)

const maxFilters = 1000

func (a *Account) alias(address string) *gmail.SendAs {
	return find(a.sendAs, func(s *gmail.SendAs) bool { return strings.EqualFold(s.SendAsEmail, address) })
}

func (a *Account) defaultSender() *gmail.SendAs {
	return find(a.sendAs, func(s *gmail.SendAs) bool { return s.IsDefault })
}

func (a *Account) listSendAs(*request) (any, error) {
	return &gmail.ListSendAsResponse{SendAs: copies(a.sendAs)}, nil
}

func (a *Account) getSendAs(req *request) (any, error) {
	if alias := a.alias(req.id); alias != nil {
		return new(*alias), nil
	}
	return nil, errNotFound
}

func (a *Account) listFilters(*request) (any, error) {
	if len(a.filters) == 0 {
		return nil, nil
	}
	return &gmail.ListFiltersResponse{Filter: copies(a.filters)}, nil
}

func (a *Account) getFilter(req *request) (any, error) {
	if filter := find(a.filters, func(f *gmail.Filter) bool { return f.Id == req.id }); filter != nil {
		return filter, nil
	}
	return nil, errNotFound
}

func (a *Account) createFilter(req *request) (any, error) {
	var filter gmail.Filter
	if err := req.decode(&filter); err != nil {
		return nil, err
	}
	return a.addFilter(filter)
}

func (a *Account) addFilter(filter gmail.Filter) (*gmail.Filter, error) {
	if filter.Criteria == nil || filterQuery(filter.Criteria) == "" {
		return nil, invalidArgument("Filter doesn't have any criteria")
	}
	if err := a.checkAction(filter.Action); err != nil {
		return nil, err
	}
	if len(a.filters) >= maxFilters {
		return nil, failedPrecondition("Too many filters")
	}
	for _, other := range a.filters {
		if reflect.DeepEqual(other.Criteria, filter.Criteria) && reflect.DeepEqual(other.Action, filter.Action) {
			return nil, failedPrecondition("Filter already exists")
		}
	}
	filter.Id = "ANe1Bm" + rand.Text()
	a.filters = append(a.filters, &filter)
	return &filter, nil
}

func (a *Account) checkAction(action *gmail.FilterAction) error {
	switch {
	case action != nil && action.Forward != "":
		return failedPrecondition("Unrecognized forwarding address")
	case action == nil || len(action.AddLabelIds)+len(action.RemoveLabelIds) == 0:
		return invalidArgument("Filter doesn't have any actions")
	case len(except(action.AddLabelIds, systemLabelIDs)) > 1:
		return invalidArgument("Too many user labels in filter")
	}
	return a.checkChange(labelChange{action.AddLabelIds, action.RemoveLabelIds})
}

func (a *Account) deleteFilter(req *request) (any, error) {
	if _, err := a.getFilter(req); err != nil {
		return nil, err
	}
	a.filters = slices.DeleteFunc(a.filters, func(f *gmail.Filter) bool { return f.Id == req.id })
	return nil, nil
}

func filterQuery(c *gmail.FilterCriteria) string {
	var query strings.Builder
	for _, term := range [][2]string{{"from:(%s) ", c.From}, {"to:(%s) ", c.To}, {"subject:(%s) ", c.Subject}, {"(%s) ", c.Query}, {"-{%s} ", c.NegatedQuery}} {
		if term[1] != "" {
			fmt.Fprintf(&query, term[0], term[1])
		}
	}
	if c.HasAttachment {
		query.WriteString("has:attachment ")
	}
	if c.Size > 0 {
		fmt.Fprintf(&query, "%s:%d", c.SizeComparison, c.Size)
	}
	return query.String()
}

// filtered returns an arriving message's labels once the filters have run.
func (a *Account) filtered(m *stored) []string {
	labels := m.labels
	for _, filter := range a.filters {
		if a.compileQuery(filterQuery(filter.Criteria))(m) {
			labels = labelChange{filter.Action.AddLabelIds, filter.Action.RemoveLabelIds}.applyTo(labels)
		}
	}
	return slices.DeleteFunc(labels, func(id string) bool { return a.label(id) == nil })
}

func (a *Account) getVacation(*request) (any, error) {
	settings := a.vacation
	settings.ForceSendFields = []string{"EnableAutoReply", "ResponseSubject", "RestrictToContacts"}
	return &settings, nil
}

func (a *Account) updateVacation(req *request) (any, error) {
	var settings gmail.VacationSettings
	if err := req.decode(&settings); err != nil {
		return nil, err
	}
	if settings.EnableAutoReply && settings.ResponseSubject+settings.ResponseBodyPlainText+settings.ResponseBodyHtml == "" {
		return nil, invalidArgument("Missing vacation response subject and body")
	}
	if settings.EndTime != 0 && settings.StartTime >= settings.EndTime {
		return nil, invalidArgument("Vacation start time must precede the end time")
	}
	a.vacation = settings
	return a.getVacation(req)
}
