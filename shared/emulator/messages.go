package emulator

import (
	"errors"
	"slices"

	"google.golang.org/api/gmail/v1"
)

func (a *Account) getProfile(*request) (any, error) {
	return &gmail.Profile{
		EmailAddress: a.Address, HistoryId: a.history.latest,
		MessagesTotal: int64(len(a.messages)), ThreadsTotal: int64(len(a.threads)),
	}, nil
}

// list runs a list request. narrow adapts its matcher to the kind of list.
func (a *Account) list(req *request, narrow func(matcher) matcher) ([]*stored, wireList, error) {
	p, err := req.page()
	if err != nil {
		return nil, wireList{}, err
	}
	var conditions []matcher
	for _, id := range req.query["labelIds"] {
		if a.label(id) == nil {
			return nil, wireList{}, invalidArgument("Invalid label: " + id)
		}
		conditions = append(conditions, hasLabel(id))
	}
	if req.query.Get("includeSpamTrash") != "true" {
		conditions = append(conditions, not(hasLabel("SPAM")), not(hasLabel("TRASH")))
	}
	hits, next := a.scan(p, narrow(allOf(append(conditions, a.compileQuery(req.query.Get("q")))...)))
	return hits, wireList{NextPageToken: next, ResultSizeEstimate: estimate(len(hits), next)}, nil
}

// estimate is right only when there is no further page.
func estimate(hits int, next string) int {
	if next != "" {
		return 201
	}
	return hits
}

func (a *Account) listMessages(req *request) (any, error) {
	hits, list, err := a.list(req, func(match matcher) matcher { return match })
	for _, m := range hits {
		list.Messages = append(list.Messages, m.reference())
	}
	return list, err
}

func (a *Account) listThreads(req *request) (any, error) {
	hits, list, err := a.list(req, oncePerThread)
	for _, m := range hits {
		list.Threads = append(list.Threads, wireThread{ID: m.thread.id, Snippet: m.snippet, HistoryID: m.thread.historyID()})
	}
	return list, err
}

func (a *Account) getMessage(req *request) (any, error) {
	m, err := lookup(a.messages, req.id)
	if err != nil {
		return nil, err
	}
	return m.render(req), nil
}

func (a *Account) getThread(req *request) (any, error) {
	t, err := lookup(a.threads, req.id)
	if err != nil {
		return nil, err
	}
	out := wireThread{ID: t.id, HistoryID: t.historyID()}
	for _, m := range t.messages {
		out.Messages = append(out.Messages, m.render(req))
	}
	return out, nil
}

func (a *Account) getAttachment(req *request) (any, error) {
	m, err := lookup(a.messages, req.id)
	if err != nil {
		return nil, err
	}
	p := m.attachment(req.attachment)
	if p == nil {
		return nil, errInvalidAttachment
	}
	return wireBody{Size: len(p.content), Data: p.content}, nil
}

func (a *Account) deleteMessage(req *request) (any, error) {
	m, err := lookup(a.messages, req.id)
	if err == nil {
		a.remove(m)
	}
	return nil, err
}

type labelChange struct {
	Add    []string `json:"addLabelIds"`
	Remove []string `json:"removeLabelIds"`
}

// changeSource says what a request does to labels.
type changeSource func(*Account, *request) (labelChange, error)

func trashChange(*Account, *request) (labelChange, error) {
	return labelChange{Add: []string{"TRASH"}}, nil
}

// untrashChange does not bring back INBOX, and neither does Gmail.
func untrashChange(*Account, *request) (labelChange, error) {
	return labelChange{Remove: []string{"TRASH"}}, nil
}

func requestedChange(a *Account, req *request) (change labelChange, err error) {
	if err := req.decode(&change); err != nil {
		return change, err
	}
	return change, a.checkChange(change)
}

// isPlace reports whether a label is one of the three of which a message has at most one.
func isPlace(label string) bool { return label == "INBOX" || label == "SPAM" || label == "TRASH" }

func (a *Account) checkChange(change labelChange) error {
	if len(change.Add)+len(change.Remove) == 0 {
		return invalidArgument("No label add or removes specified")
	}
	if max(len(change.Add), len(change.Remove)) > 100 {
		return invalidArgument("Too many labels specified")
	}
	for _, id := range slices.Concat(change.Add, change.Remove) {
		if err := a.checkApplicable(id); err != nil {
			return err
		}
	}
	place := ""
	for _, id := range change.Add {
		if slices.Contains(change.Remove, id) {
			return invalidArgument("Cannot both add and remove the same label")
		}
		if isPlace(id) {
			if place != "" && place != id {
				return invalidArgument("Cannot add both " + place + " and " + id)
			}
			place = id
		}
	}
	return nil
}

func (change labelChange) applyTo(labels []string) []string {
	moves := slices.ContainsFunc(change.Add, isPlace)
	after := slices.DeleteFunc(slices.Clone(labels), func(id string) bool {
		return slices.Contains(change.Remove, id) || moves && isPlace(id) && !slices.Contains(change.Add, id)
	})
	for _, id := range change.Add {
		if !slices.Contains(after, id) {
			after = append(after, id)
		}
	}
	return after
}

// relabel applies a change and records what it really did. Drafts take no labels.
func (a *Account) relabel(m *stored, change labelChange) {
	if m.draftID != "" {
		return
	}
	before := m.labels
	m.labels = change.applyTo(before)
	if added := except(m.labels, before); len(added) > 0 {
		a.record(labelAdded, m, added)
	}
	if removed := except(before, m.labels); len(removed) > 0 {
		a.record(labelRemoved, m, removed)
	}
}

func except(labels, others []string) []string {
	return slices.DeleteFunc(slices.Clone(labels), func(id string) bool { return slices.Contains(others, id) })
}

func relabelMessage(source changeSource) func(*Account, *request) (any, error) {
	return func(a *Account, req *request) (any, error) {
		m, err := lookup(a.messages, req.id)
		if err != nil {
			return nil, err
		}
		change, err := source(a, req)
		if err != nil {
			return nil, err
		}
		a.relabel(m, change)
		return m.labelled(), nil
	}
}

func relabelThread(source changeSource) func(*Account, *request) (any, error) {
	return func(a *Account, req *request) (any, error) {
		t, err := lookup(a.threads, req.id)
		if err != nil {
			return nil, err
		}
		change, err := source(a, req)
		if err != nil {
			return nil, err
		}
		out := wireThread{ID: t.id}
		for _, m := range t.messages {
			a.relabel(m, change)
			out.Messages = append(out.Messages, m.labelled())
		}
		return out, nil
	}
}

func (a *Account) batchModify(req *request) (any, error) {
	var batch struct {
		IDs []string `json:"ids"`
		labelChange
	}
	if err := req.decode(&batch); err != nil {
		return nil, err
	}
	if len(batch.IDs) == 0 || len(batch.IDs) > 1000 {
		return nil, invalidArgument("Number of ids must be between 1 and 1000")
	}
	if err := a.checkChange(batch.labelChange); err != nil {
		return nil, err
	}
	var found []*stored
	for _, id := range batch.IDs {
		m, err := lookup(a.messages, id)
		if err == nil {
			found = append(found, m)
		} else if !errors.Is(err, errNotFound) {
			return nil, err
		}
	}
	for _, m := range found {
		a.relabel(m, batch.labelChange)
	}
	return nil, nil
}
