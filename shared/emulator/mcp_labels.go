package emulator

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/api/gmail/v1"
)

// adding is a tool that adds one fixed label or, given none, those of its arguments.
func adding(label string) func(*Account, *mcpArguments) (any, error) {
	return func(a *Account, in *mcpArguments) (any, error) {
		if only := cmp.Or(label, in.LabelOption); only != "" {
			in.LabelIDs = []string{only}
		}
		return object{}, a.mcpRelabel(in, labelChange{Add: in.LabelIDs})
	}
}

// removing is the opposite of adding.
func removing(label string) func(*Account, *mcpArguments) (any, error) {
	return func(a *Account, in *mcpArguments) (any, error) {
		if label != "" {
			in.LabelIDs = []string{label}
		} else if slices.Contains(in.LabelIDs, "SPAM") {
			return nil, invalidArgument("Invalid label: SPAM")
		}
		return object{}, a.mcpRelabel(in, labelChange{Remove: in.LabelIDs})
	}
}

func (a *Account) mcpUpdateLabels(in *mcpArguments) (any, error) {
	if err := a.mcpRelabel(in, labelChange{in.AddLabelIDs, in.RemoveLabelIDs}); err != nil {
		return nil, err
	}
	m := must(lookup(a.messages, in.MessageID))
	return sparse(object{"messageId": m.id, "labelIds": m.labels}), nil
}

func (a *Account) mcpRelabel(in *mcpArguments, change labelChange) error {
	var messages []*stored
	if in.ThreadID != "" {
		t, err := lookup(a.threads, in.ThreadID)
		if err != nil {
			return err
		}
		messages = t.messages
	} else {
		m, err := lookup(a.messages, in.MessageID)
		if err != nil {
			return err
		}
		messages = []*stored{m}
	}
	if err := a.checkChange(change); err != nil {
		return err
	}
	if slices.ContainsFunc(change.Add, isCategory) { // a message has one category
		others := slices.DeleteFunc(except(systemLabelIDs, change.Add), func(id string) bool { return !isCategory(id) })
		change.Remove = append(others, change.Remove...)
	}
	for _, m := range messages {
		a.relabel(m, change)
	}
	return nil
}

type mcpColor struct {
	BackgroundColor string `json:"backgroundColor"`
	TextColor       string `json:"textColor"`
}

const presetPrefix = "LABEL_COLOR_PRESET_"

var colorPresets = func() map[string]mcpColor {
	presets := map[string]mcpColor{}
	for text, list := range map[string]string{
		"#ffffff": `BLACK#000000 DARK_GRAY#434343 GRAY#666666 RED#fb4c2f GREEN#16a765 TEAL#2da2bb BLUE#4a86e8 PURPLE#a479e2
			DARK_RED#822111 DARK_ORANGE#a46a21 DARK_GREEN#076239 DARK_BLUE#1c4587 DARK_PURPLE#41236d DARK_PINK#83334c BROWN#7a4706`,
		"#000000": "LIGHT_GRAY#cccccc WHITE#ffffff ORANGE#ffad47 YELLOW#fad165 MINT#43d692 PINK#f691b2",
	} {
		for entry := range strings.FieldsSeq(list) {
			name, background, _ := strings.Cut(entry, "#")
			presets[presetPrefix+name] = mcpColor{"#" + background, text}
		}
	}
	return presets
}()

// restVisibility maps the MCP server's enums to those of REST.
var restVisibility = map[string]string{
	"LABEL_SHOW": "labelShow", "LABEL_SHOW_IF_UNREAD": "labelShowIfUnread", "LABEL_HIDE": "labelHide", "SHOW": "show", "HIDE": "hide",
}

func keyOf[V comparable](table map[string]V, wanted V) string {
	for key, value := range table {
		if value == wanted {
			return key
		}
	}
	return ""
}

func (a *Account) mcpLabel(label *gmail.Label) object {
	label = a.counted(*label)
	out := object{
		"labelId": label.Id, "name": label.Name, "labelType": strings.ToUpper(label.Type),
		"labelListVisibility": keyOf(restVisibility, label.LabelListVisibility), "messageListVisibility": keyOf(restVisibility, label.MessageListVisibility),
		"messagesTotal": label.MessagesTotal, "messagesUnread": label.MessagesUnread,
		"threadsTotal": label.ThreadsTotal, "threadsUnread": label.ThreadsUnread,
	}
	if label.Color != nil {
		color := mcpColor{label.Color.BackgroundColor, label.Color.TextColor}
		out["color"], out["colorPreset"] = color, cmp.Or(keyOf(colorPresets, color), presetPrefix+"UNSPECIFIED")
	}
	return sparse(out)
}

func (a *Account) mcpListLabels(*mcpArguments) (any, error) {
	var labels []object
	for _, label := range a.labels {
		labels = append(labels, a.mcpLabel(label))
	}
	return object{"labels": labels}, nil
}

// mcpSaveLabel lays the arguments over an old label, or over nothing.
func (a *Account) mcpSaveLabel(in *mcpArguments, old *gmail.Label) (any, error) {
	label := *cmp.Or(old, &gmail.Label{})
	label.Name = cmp.Or(in.DisplayName, label.Name)
	label.LabelListVisibility = cmp.Or(restVisibility[in.LabelListVisibility], label.LabelListVisibility)
	label.MessageListVisibility = cmp.Or(restVisibility[in.MessageListVisibility], label.MessageListVisibility)
	if preset, given := colorPresets[in.ColorPreset]; given {
		in.Color = &preset
	}
	if in.Color != nil {
		label.Color = &gmail.LabelColor{BackgroundColor: in.Color.BackgroundColor, TextColor: in.Color.TextColor}
	}
	saved, err := a.saveLabel(label, old)
	if err != nil {
		return nil, err
	}
	return a.mcpLabel(saved), nil
}

func (a *Account) mcpCreateLabel(in *mcpArguments) (any, error) {
	label, err := a.mcpSaveLabel(in, nil)
	if err == nil && (in.AutoCreateParentLabels == nil || *in.AutoCreateParentLabels) {
		for i, letter := range in.DisplayName {
			if letter == '/' {
				_, _ = a.saveLabel(gmail.Label{Name: in.DisplayName[:i]}, nil) // refused if the parent exists
			}
		}
	}
	return label, err
}

func (a *Account) mcpUpdateLabel(in *mcpArguments) (any, error) {
	old, err := a.userLabel(in.LabelID)
	if err != nil {
		return nil, err
	}
	return a.mcpSaveLabel(in, old)
}
