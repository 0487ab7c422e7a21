package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/api/gmail/v1"

	"github.com/gmail-mcp/gmail-mcp/shared/budget"
	"github.com/gmail-mcp/gmail-mcp/shared/failure"
	"github.com/gmail-mcp/gmail-mcp/shared/mailbox"
	"github.com/gmail-mcp/gmail-mcp/shared/results"
	"github.com/gmail-mcp/gmail-mcp/shared/toolkit"
)

var labelTools = []toolkit.Declaration{listLabels, createLabel, updateLabel, deleteLabel}

type label struct {
	LabelID               string     `json:"labelId,omitempty"`
	Name                  string     `json:"name,omitempty"`
	LabelType             string     `json:"labelType,omitempty"`
	ColorPreset           string     `json:"colorPreset,omitempty"`
	Color                 labelColor `json:"color,omitzero"`
	LabelListVisibility   string     `json:"labelListVisibility,omitempty"`
	MessageListVisibility string     `json:"messageListVisibility,omitempty"`
	labelCounts
	Error string `json:"error,omitempty"`
}

type labelCounts struct {
	MessagesTotal  int64 `json:"messagesTotal,omitempty"`
	MessagesUnread int64 `json:"messagesUnread,omitempty"`
	ThreadsTotal   int64 `json:"threadsTotal,omitempty"`
	ThreadsUnread  int64 `json:"threadsUnread,omitempty"`
}

func (l label) RowID() string { return l.LabelID }

// adopt drops the preset by which Google's server marks a custom colour.
func (l *label) adopt() {
	if l.ColorPreset == presetPrefix+"UNSPECIFIED" {
		l.ColorPreset = ""
	}
}

func newLabel(l *gmail.Label) label {
	out := label{
		LabelID: l.Id, Name: l.Name, LabelType: "USER", MessageListVisibility: strings.ToUpper(l.MessageListVisibility),
		labelCounts: labelCounts{l.MessagesTotal, l.MessagesUnread, l.ThreadsTotal, l.ThreadsUnread},
	}
	if l.Type == "system" {
		out.LabelType = "SYSTEM"
	}
	for _, name := range listVisibility("").Values() {
		if listVisibility(name).inGmail() == l.LabelListVisibility {
			out.LabelListVisibility = name
		}
	}
	if l.Color != nil {
		out.ColorPreset, out.Color = presetOf(l.Color), labelColor{l.Color.BackgroundColor, l.Color.TextColor}
	}
	return out
}

type listLabelsInput struct {
	IncludeSystem bool   `json:"includeSystem,omitempty" arg:"local"`
	IncludeCounts bool   `json:"includeCounts,omitempty" arg:"local" doc:"Total and unread counts."`
	PageToken     string `json:"pageToken,omitempty" arg:"local"`
	toolkit.Sized
}

// cursor pages only where a size limit or the cost of counts demands it.
func (in listLabelsInput) cursor() (results.Cursor, error) {
	const all, counted = 20_000, 200
	if in.IncludeCounts {
		return results.ParseCursor(in.PageToken, counted)
	}
	return results.ParseCursor(in.PageToken, all)
}

func (in listLabelsInput) leavesOut(l label) bool {
	return !in.IncludeSystem && l.LabelType == "SYSTEM"
}

type labelList struct {
	Labels []label `json:"labels"`
	results.Paged
}

var listLabels = toolkit.Tool[listLabelsInput, labelList]{
	Name:        "list_labels",
	Title:       "List labels",
	Description: "Lists the person's own labels. System labels (INBOX, UNREAD, STARRED, IMPORTANT, SPAM, TRASH) can be used without listing them.",
	Effect:      toolkit.Reads, Hints: readHints, Scopes: scopes("labels", "labels.readonly", "readonly", "metadata"),
	Run: func(ctx context.Context, call *toolkit.Call, in listLabelsInput) (out labelList, err error) {
		if out.Cursor, err = in.cursor(); err != nil {
			return out, err
		}
		all, err := call.Mailbox.Labels(ctx)
		for _, l := range all {
			out.Labels = append(out.Labels, newLabel(l))
		}
		if out.Labels = slices.DeleteFunc(out.Labels, in.leavesOut); err != nil || !in.IncludeCounts {
			return out, err
		}
		return out, addCounts(ctx, call, &out)
	},
	Relay: func(ctx context.Context, call *toolkit.Call, in listLabelsInput) (out labelList, err error) {
		cursor, err := in.cursor()
		if err != nil {
			return out, err
		}
		out, err = toolkit.Forward[listLabelsInput, labelList](ctx, call, in)
		out.Cursor, out.Labels = cursor, slices.DeleteFunc(out.Labels, in.leavesOut)
		for i := range out.Labels {
			if out.Labels[i].adopt(); !in.IncludeCounts {
				out.Labels[i].labelCounts = labelCounts{}
			}
		}
		return out, err
	},
	Fit: func(_ listLabelsInput, out *labelList, b budget.Budget) error {
		results.FitRows(out, &out.Labels, &out.Paged, b)
		return nil
	},
}

// addCounts fetches the counts of the labels on this page: Gmail gives them one label at a time.
func addCounts(ctx context.Context, call *toolkit.Call, out *labelList) error {
	results.SkipShown(&out.Labels, &out.Cursor)
	var ids []string
	for _, l := range out.Labels[:min(len(out.Labels), out.Cursor.Size)] {
		ids = append(ids, l.LabelID)
	}
	rows, err := mailbox.FetchRows(ctx, ids, call.Mailbox.CountedLabel)
	for i, row := range rows {
		if l := &out.Labels[i]; row.Failed == nil {
			*l = newLabel(row.Value)
		} else {
			l.Error = "Counts not read."
			out.AddNote(row.Failed.Message)
		}
	}
	return err
}

type listVisibility string

func (listVisibility) Values() []string {
	return []string{"LABEL_SHOW", "LABEL_SHOW_IF_UNREAD", "LABEL_HIDE"}
}

func (v listVisibility) inGmail() string {
	return map[listVisibility]string{"LABEL_SHOW": "labelShow", "LABEL_SHOW_IF_UNREAD": "labelShowIfUnread", "LABEL_HIDE": "labelHide"}[v]
}

type messageVisibility string

func (messageVisibility) Values() []string { return []string{"SHOW", "HIDE"} }

// appearanceArgs are how a label looks.
type appearanceArgs struct {
	ColorPreset           colorPreset       `json:"colorPreset,omitempty"`
	Color                 labelColor        `json:"color,omitzero" doc:"Prefer colorPreset."`
	LabelListVisibility   listVisibility    `json:"labelListVisibility,omitempty"`
	MessageListVisibility messageVisibility `json:"messageListVisibility,omitempty"`
}

func (a appearanceArgs) label(name string) (*gmail.Label, error) {
	color, err := gmailColor(a.ColorPreset, a.Color)
	return &gmail.Label{
		Name: name, Color: color,
		LabelListVisibility: a.LabelListVisibility.inGmail(), MessageListVisibility: strings.ToLower(string(a.MessageListVisibility)),
	}, err
}

type createLabelInput struct {
	DisplayName            string `json:"displayName" doc:"A slash nests it: Work/Clients."`
	AutoCreateParentLabels *bool  `json:"autoCreateParentLabels,omitempty" default:"true"`
	appearanceArgs
}

var createLabel = toolkit.Tool[createLabelInput, label]{
	Name:        "create_label",
	Title:       "Create a label",
	Description: "Creates a label.",
	Effect:      toolkit.Edits, Scopes: scopes("labels", "labels.create"),
	Verify: "Look for the label with list_labels.",
	Run: func(ctx context.Context, call *toolkit.Call, in createLabelInput) (label, error) {
		created, err := in.label(in.DisplayName)
		if err != nil {
			return label{}, err
		}
		if created, err = call.Mailbox.CreateLabel(ctx, created, *in.AutoCreateParentLabels); err != nil {
			return label{}, err
		}
		return newLabel(created), nil
	},
	Relay: func(ctx context.Context, call *toolkit.Call, in createLabelInput) (label, error) {
		out, err := toolkit.Forward[createLabelInput, label](ctx, call, in)
		out.adopt()
		return out, err
	},
}

type labelArgs struct {
	LabelID string `json:"labelId" doc:"An ID or name." relayDoc:"An ID from list_labels."`
}

// own finds the label, which must be one of the person's.
func (a labelArgs) own(ctx context.Context, call *toolkit.Call) (*gmail.Label, error) {
	found, err := call.Mailbox.FindLabel(ctx, a.LabelID)
	if err == nil && found.Type == "system" {
		return nil, failure.Invalidf("%s is one of Gmail's own labels, which cannot be changed or deleted.", found.Id)
	}
	return found, err
}

type updateLabelInput struct {
	labelArgs
	DisplayName string `json:"displayName,omitempty"`
	appearanceArgs
}

var updateLabel = toolkit.Tool[updateLabelInput, label]{
	Name:        "update_label",
	Title:       "Change a label",
	Description: "Renames a label or changes how it looks. What is not given stays.",
	Effect:      toolkit.Edits, Scopes: scopes("labels"),
	Verify: "Look at the label with list_labels.",
	Run: func(ctx context.Context, call *toolkit.Call, in updateLabelInput) (label, error) {
		change, err := in.label(in.DisplayName)
		if err != nil {
			return label{}, err
		}
		old, err := in.own(ctx, call)
		if err != nil {
			return label{}, err
		}
		updated, err := call.Mailbox.UpdateLabel(ctx, old, change)
		if err != nil {
			return label{}, err
		}
		return newLabel(updated), nil
	},
	Relay: func(ctx context.Context, call *toolkit.Call, in updateLabelInput) (label, error) {
		if err := requireLabelIDs([]string{in.LabelID}); err != nil {
			return label{}, err
		}
		out, err := toolkit.Forward[updateLabelInput, label](ctx, call, in)
		out.adopt()
		return out, err
	},
}

var deleteLabel = toolkit.Tool[labelArgs, done]{
	Name:        "delete_label",
	Title:       "Delete a label",
	Description: "Deletes a label for good and takes it off all mail. The mail itself stays.",
	Effect:      toolkit.Guarded, Hints: toolkit.Destructive | toolkit.Idempotent, Scopes: scopes("labels"),
	Question: func(ctx context.Context, call *toolkit.Call, in labelArgs) (string, error) {
		found, err := in.own(ctx, call)
		if err != nil {
			return "", err
		}
		if found, err = call.Mailbox.CountedLabel(ctx, found.Id); err != nil {
			return "", err
		}
		return "Delete this label for good? Its mail stays.\n\n" + line("Label", found.Name) + line("Messages", fmt.Sprint(found.MessagesTotal)), nil
	},
	Run: func(ctx context.Context, call *toolkit.Call, in labelArgs) (done, error) {
		found, err := in.own(ctx, call)
		if err != nil {
			return done{}, err
		}
		return done{}, call.Mailbox.DeleteLabel(ctx, found.Id)
	},
}

// requireLabelIDs prepares labels for Google's server, which takes IDs only. Looking a name up would cost a second call.
func requireLabelIDs(lists ...[]string) error {
	for _, references := range lists {
		for i, reference := range references {
			if id, isSystem := mailbox.SystemLabel(reference); isSystem {
				references[i] = id
			} else if !strings.HasPrefix(reference, "Label_") {
				return failure.Invalidf("%q is not a label ID. This server relays to Google's, which takes no names; list_labels gives the IDs.", failure.Clip(reference))
			}
		}
	}
	return nil
}
