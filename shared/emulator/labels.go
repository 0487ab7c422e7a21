package emulator

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/api/gmail/v1"
)

var systemLabelIDs = strings.Fields(`CHAT SENT INBOX IMPORTANT TRASH DRAFT SPAM CATEGORY_FORUMS
	CATEGORY_UPDATES CATEGORY_PERSONAL CATEGORY_PROMOTIONS CATEGORY_SOCIAL STARRED UNREAD`)

var reservedNames = strings.Fields("inbox spam trash sent drafts starred important unread chats")

var palette = strings.Fields(`
	#000000 #434343 #666666 #999999 #cccccc #efefef #f3f3f3 #ffffff #fb4c2f #ffad47 #fad165 #16a766
	#43d692 #4a86e8 #a479e2 #f691b3 #f6c5be #ffe6c7 #fef1d1 #b9e4d0 #c6f3de #c9daf8 #e4d7f5 #fcdee8
	#efa093 #ffd6a2 #fce8b3 #89d3b2 #a0eac9 #a4c2f4 #d0bcf1 #fbc8d9 #e66550 #ffbc6b #fcda83 #44b984
	#68dfa9 #6d9eeb #b694e8 #f7a7c0 #cc3a21 #eaa041 #f2c960 #149e60 #3dc789 #3c78d8 #8e63ce #e07798
	#ac2b16 #cf8933 #d5ae49 #0b804b #2a9c68 #285bac #653e9b #b65775 #822111 #a46a21 #aa8831 #076239
	#1a764d #1c4587 #41236d #83334c #464646 #e7e7e7 #0d3472 #b6cff5 #0d3b44 #98d7e4 #3d188e #e3d7ff
	#711a36 #fbd3e0 #8a1c0a #f2b2a8 #7a2e0b #ffc8af #7a4706 #ffdeb5 #594c05 #fbe983 #684e07 #fdedc1
	#0b4f30 #b3efd3 #04502e #a2dcc1 #c2c2c2 #4986e7 #2da2bb #b99aff #994a64 #f691b2 #ff7537 #ffad46
	#662e37 #ebdbde #cca6ac #094228 #42d692 #16a765 #757575 #1e53b8 #007286 #7858c3 #c2185b #d93025
	#54240e #633e04 #521d28 #202124 #083018`)

const maxLabels = 10_000

func systemLabels() []*gmail.Label {
	labels := make([]*gmail.Label, len(systemLabelIDs))
	for i, id := range systemLabelIDs {
		labels[i] = &gmail.Label{Id: id, Name: id, Type: "system"}
	}
	return labels
}

// find returns the first item that passes the test, or nil.
func find[T any](items []*T, test func(*T) bool) *T {
	if i := slices.IndexFunc(items, test); i >= 0 {
		return items[i]
	}
	return nil
}

func (a *Account) label(id string) *gmail.Label {
	return find(a.labels, func(l *gmail.Label) bool { return l.Id == id })
}

// labelNamed compares as Gmail does, ignoring case and spaces around a slash.
func (a *Account) labelNamed(name string) *gmail.Label {
	name = tidyName(name)
	return find(a.labels, func(l *gmail.Label) bool { return strings.EqualFold(tidyName(l.Name), name) })
}

func tidyName(name string) string {
	if !strings.Contains(name, " ") {
		return name
	}
	levels := strings.Split(name, "/")
	for i, level := range levels {
		levels[i] = strings.TrimSpace(level)
	}
	return strings.Join(levels, "/")
}

// ensureLabels turns names and IDs into IDs, creating what is missing.
func (a *Account) ensureLabels(names []string) (ids []string) {
	for _, name := range names {
		label := a.label(name)
		if label == nil {
			label = a.labelNamed(name)
		}
		if label == nil {
			label = must(a.saveLabel(gmail.Label{Name: name}, nil))
		}
		if !slices.Contains(ids, label.Id) {
			ids = append(ids, label.Id)
		}
	}
	return ids
}

func (a *Account) checkApplicable(id string) error {
	known := a.label(id) != nil
	if !known && strings.HasPrefix(id, "Label_") {
		return invalidArgument("labelId not found")
	}
	if !known || id == "SENT" || id == "DRAFT" || id == "CHAT" {
		return invalidArgument("Invalid label: " + id)
	}
	return nil
}

// saveLabel adds a label or replaces an old one, and returns a copy.
func (a *Account) saveLabel(in gmail.Label, old *gmail.Label) (*gmail.Label, error) {
	label := gmail.Label{
		Name: strings.TrimSpace(in.Name), Type: "user", Color: in.Color,
		LabelListVisibility:   cmp.Or(in.LabelListVisibility, "labelShow"),
		MessageListVisibility: cmp.Or(in.MessageListVisibility, "show"),
	}
	if err := checkLabel(label); err != nil {
		return nil, err
	}
	if other := a.labelNamed(label.Name); other != nil && other != old {
		return nil, errLabelConflict
	}
	if old == nil {
		if len(a.labels)-len(systemLabelIDs) >= maxLabels {
			return nil, failedPrecondition("Too many labels")
		}
		a.lastLabel++
		old = &gmail.Label{Id: "Label_" + strconv.Itoa(a.lastLabel)}
		a.labels = append(a.labels, old)
	}
	label.Id = old.Id
	*old = label
	return &label, nil
}

func checkLabel(label gmail.Label) error {
	if label.Name == "" || slices.Contains(reservedNames, strings.ToLower(label.Name)) {
		return invalidArgument("Invalid label name")
	}
	if !slices.Contains([]string{"labelShow", "labelShowIfUnread", "labelHide"}, label.LabelListVisibility) {
		return invalidValue("label.label_list_visibility", label.LabelListVisibility)
	}
	if label.MessageListVisibility != "show" && label.MessageListVisibility != "hide" {
		return invalidValue("label.message_list_visibility", label.MessageListVisibility)
	}
	if label.Color != nil {
		for _, color := range []string{label.Color.BackgroundColor, label.Color.TextColor} {
			if !slices.Contains(palette, color) {
				return invalidArgument("Label color " + color + " is not on the allowed color palette")
			}
		}
	}
	return nil
}

func (a *Account) userLabel(id string) (*gmail.Label, error) {
	label := a.label(id)
	if label == nil {
		return nil, errNotFound
	}
	if label.Type == "system" {
		return nil, invalidArgument("Invalid label: " + id)
	}
	return label, nil
}

func (a *Account) listLabels(*request) (any, error) {
	return &gmail.ListLabelsResponse{Labels: copies(a.labels)}, nil
}

func (a *Account) getLabel(req *request) (any, error) {
	label := a.label(req.id)
	if label == nil {
		return nil, errNotFound
	}
	return a.counted(*label), nil
}

func (a *Account) counted(label gmail.Label) *gmail.Label {
	label.ForceSendFields = []string{"MessagesTotal", "MessagesUnread", "ThreadsTotal", "ThreadsUnread"}
	for _, t := range a.threads {
		var total, unread int64
		for _, m := range t.messages {
			if m.has(label.Id) {
				total++
				if m.has("UNREAD") {
					unread++
				}
			}
		}
		label.MessagesTotal += total
		label.MessagesUnread += unread
		label.ThreadsTotal += min(total, 1)
		label.ThreadsUnread += min(unread, 1)
	}
	return &label
}

func (a *Account) createLabel(req *request) (any, error) {
	var in gmail.Label
	if err := req.decode(&in); err != nil {
		return nil, err
	}
	label, err := a.saveLabel(in, nil)
	if err != nil {
		return nil, err
	}
	label.Type = "" // Gmail leaves it out of this one answer
	return label, nil
}

func (a *Account) updateLabel(req *request) (any, error) {
	return a.changeLabel(req, func(old *gmail.Label) gmail.Label { return gmail.Label{Name: old.Name} })
}

func (a *Account) patchLabel(req *request) (any, error) {
	return a.changeLabel(req, func(old *gmail.Label) gmail.Label {
		label := *old
		if old.Color != nil {
			label.Color = new(*old.Color)
		}
		return label
	})
}

// changeLabel lays the request's fields over what kept retains of the old label.
func (a *Account) changeLabel(req *request, kept func(*gmail.Label) gmail.Label) (any, error) {
	old, err := a.userLabel(req.id)
	if err != nil {
		return nil, err
	}
	label := kept(old)
	if err := req.decode(&label); err != nil {
		return nil, err
	}
	return a.saveLabel(label, old)
}

func (a *Account) deleteLabel(req *request) (any, error) {
	label, err := a.userLabel(req.id)
	if err != nil {
		return nil, err
	}
	for _, m := range a.oldestFirst() {
		if m.has(label.Id) {
			a.relabel(m, labelChange{Remove: []string{label.Id}})
		}
	}
	a.labels = slices.DeleteFunc(a.labels, func(l *gmail.Label) bool { return l == label })
	return nil, nil
}
