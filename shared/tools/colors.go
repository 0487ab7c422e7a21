package tools

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/api/gmail/v1"

	"github.com/gmail-mcp/gmail-mcp/shared/failure"
)

const (
	presetPrefix = "LABEL_COLOR_PRESET_"
	white, black = "#ffffff", "#000000"
)

type preset struct{ name, background, text string }

// presets are the named label colours of Google's contract.
var presets = []preset{
	{"BLACK", black, white}, {"DARK_GRAY", "#434343", white}, {"GRAY", "#666666", white},
	{"LIGHT_GRAY", "#cccccc", black}, {"WHITE", white, black}, {"RED", "#fb4c2f", white},
	{"ORANGE", "#ffad47", black}, {"YELLOW", "#fad165", black}, {"GREEN", "#16a765", white},
	{"MINT", "#43d692", black}, {"TEAL", "#2da2bb", white}, {"BLUE", "#4a86e8", white},
	{"PURPLE", "#a479e2", white}, {"PINK", "#f691b2", black}, {"DARK_RED", "#822111", white},
	{"DARK_ORANGE", "#a46a21", white}, {"DARK_GREEN", "#076239", white}, {"DARK_BLUE", "#1c4587", white},
	{"DARK_PURPLE", "#41236d", white}, {"DARK_PINK", "#83334c", white}, {"BROWN", "#7a4706", white},
}

func findPreset(matches func(preset) bool) preset {
	if i := slices.IndexFunc(presets, matches); i >= 0 {
		return presets[i]
	}
	return preset{}
}

type colorPreset string

func (colorPreset) Values() (values []string) {
	for _, p := range presets {
		values = append(values, presetPrefix+p.name)
	}
	return values
}

type labelColor struct {
	BackgroundColor string `json:"backgroundColor,omitempty"`
	TextColor       string `json:"textColor,omitempty"`
}

// gmailColor turns either argument into Gmail's pair, or nil when neither is given.
// Gmail checks hex values against its palette.
func gmailColor(name colorPreset, custom labelColor) (*gmail.LabelColor, error) {
	if name != "" {
		custom = labelColor{BackgroundColor: strings.TrimPrefix(string(name), presetPrefix)}
	}
	if custom == (labelColor{}) {
		return nil, nil
	}
	background := hexColor(custom.BackgroundColor)
	text := cmp.Or(hexColor(custom.TextColor), findPreset(func(p preset) bool { return p.background == background }).text, black)
	if len(background) != len(black) || len(text) != len(black) {
		return nil, failure.Invalidf("color needs a backgroundColor, and takes hex values such as #4a86e8 or names such as dark red. colorPreset is simpler.")
	}
	return &gmail.LabelColor{BackgroundColor: background, TextColor: text}, nil
}

func hexColor(color string) string {
	if color = strings.TrimSpace(color); color == "" {
		return ""
	}
	name := strings.NewReplacer(" ", "_", "-", "_", "GREY", "GRAY").Replace(strings.ToUpper(color))
	return cmp.Or(findPreset(func(p preset) bool { return p.name == name }).background, "#"+strings.ToLower(strings.TrimPrefix(color, "#")))
}

// presetOf names a colour pair, or returns "" for a custom one.
func presetOf(color *gmail.LabelColor) string {
	if p := findPreset(func(p preset) bool { return p.background == color.BackgroundColor && p.text == color.TextColor }); p.name != "" {
		return presetPrefix + p.name
	}
	return ""
}
