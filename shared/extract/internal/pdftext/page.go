package pdftext

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gmail-mcp/gmail-mcp/shared/extract/internal/content"
)

// A page is everything that a page's commands and annotations put on it.
type page struct {
	doc       *document
	bounds    box
	glyphs    []glyph
	painted   []box // areas that are not left white
	rules     []box // straight lines, such as the borders of a table
	imageArea float64
	remarks   []string // links and comments, which follow the text
	unmapped  int      // glyphs without a known character
}

func (d *document) draw(dict value) *page {
	p := &page{doc: d, glyphs: d.spare[:0]}
	var ok bool
	if p.bounds, ok = boxOf(dict.inherited("MediaBox")); !ok {
		p.bounds = box{max: point{14400, 14400}} // the largest page there is
	}
	var source []byte
	for i, stream := range dict.key("Contents").items() {
		if i == 0 {
			source = slices.Clip(stream.data())
		} else {
			source = append(append(source, '\n'), stream.data()...)
		}
	}
	pen := painter{page: p, resources: dict.inherited("Resources")}
	pen.transform, pen.stretch = identity(), 1
	pen.run(source)
	p.dropUnseen()

	for _, annotation := range dict.key("Annots").items() {
		p.addAnnotation(annotation)
	}
	d.spare = p.glyphs
	return p
}

// dropUnseen removes text that is off the page, too small to see, or white on white. The
// invisible text layer of a scan stays, since it lies on the picture that it spells out.
func (p *page) dropUnseen() {
	const smallestLegible = 1 // in points
	var backdrop box
	onBackdrop := func(g glyph) bool {
		covers := func(b box) bool { return b.near(g.at, g.size/2) }
		if covers(backdrop) {
			return true
		}
		i := slices.IndexFunc(p.painted, covers)
		if i >= 0 {
			backdrop = p.painted[i]
		}
		return i >= 0
	}
	p.glyphs = slices.DeleteFunc(p.glyphs, func(g glyph) bool {
		seen := p.bounds.near(g.at, g.size) && g.size >= smallestLegible && (!g.inkless || onBackdrop(g))
		if !seen && strings.TrimSpace(g.text) != "" {
			p.doc.found.Hidden = true
		}
		if seen && strings.Contains(g.text, unknown) {
			p.unmapped++
		}
		return !seen || g.text == ""
	})
	if p.unmapped > len(p.glyphs)/2 {
		p.glyphs = slices.DeleteFunc(p.glyphs, func(g glyph) bool { return g.text == unknown })
	}
}

// looksScanned tells a page whose content is a picture, at most with a stamp or a page number in text.
func (p *page) looksScanned() bool {
	const stampLength = 80
	if len(p.glyphs) == 0 {
		return p.imageArea > 0 || len(p.painted) > 1
	}
	fullPageImage := p.imageArea > p.bounds.width()*p.bounds.height()*0.7
	recognised := slices.ContainsFunc(p.glyphs, func(g glyph) bool { return g.inkless })
	return len(p.glyphs) < stampLength && fullPageImage && !recognised
}

func (p *page) addAnnotation(annotation value) {
	const hiddenFlag, noViewFlag = 1 << 1, 1 << 5
	area, ok := boxOf(annotation.key("Rect"))
	if !ok || int(annotation.key("F").float())&(hiddenFlag|noViewFlag) != 0 {
		return
	}
	switch annotation.key("Subtype").name() {
	case "Link":
		p.addLink(area, annotation.key("A").key("URI").text())
	case "Widget":
		p.place(area, fieldEntry(annotation))
	case "FreeText":
		p.place(area, annotation.key("Contents").text())
	case "Popup":
	default:
		if comment := content.Squeeze(annotation.key("Contents").text()); comment != "" {
			p.remarks = append(p.remarks, "Comment: "+comment)
		}
	}
}

func (p *page) addLink(area box, address string) {
	if address == "" {
		return
	}
	var label strings.Builder
	for _, g := range p.glyphs {
		if area.near(point{g.at.x + g.width/2, g.at.y + g.size/4}, 0) {
			label.WriteString(g.text)
		}
	}
	text := content.Squeeze(label.String())
	link := content.Link(text, address)
	if text == "" {
		link = address
	}
	if remark := "Link: " + link; link != text && !slices.Contains(p.remarks, remark) {
		p.remarks = append(p.remarks, remark)
	}
}

// fieldEntry returns what has been entered in a form field.
func fieldEntry(widget value) string {
	const passwordFlag, pushButtonFlag = 1 << 13, 1 << 16
	entry := widget.inherited("V")
	switch kind := widget.inherited("FT").name(); {
	case int(widget.inherited("Ff").float())&(passwordFlag|pushButtonFlag) != 0:
		return ""
	case kind == "Btn" && cmp.Or(widget.key("AS").name(), entry.name(), "Off") == "Off":
		return "☐"
	case kind == "Btn":
		return "☒"
	case kind == "Sig" && entry.exists():
		return "[signed]"
	}
	var choices []string
	for _, choice := range entry.items() {
		shown := choice.text()
		for _, option := range widget.inherited("Opt").items() {
			if pair := option.items(); len(pair) == 2 && pair[0].text() == choice.text() {
				shown = pair[1].text()
			}
		}
		choices = append(choices, shown)
	}
	return strings.Join(choices, ", ")
}

// place puts text on the first line of an area, so that it is read beside its label.
func (p *page) place(area box, text string) {
	const size = 10
	if text = content.Squeeze(text); text != "" {
		baseline := area.max.y - min(area.height()/2, size) - size/3.0
		width := min(area.width(), float64(utf8.RuneCountInString(text))*size/2)
		p.glyphs = append(p.glyphs, glyph{text: text, at: point{area.min.x + 2, baseline}, width: width, size: size})
	}
}

// text lays out the text of each direction on its own, the most common first.
func (p *page) text() string {
	counts := map[int]int{}
	for _, g := range p.glyphs {
		counts[g.angle]++
	}
	angles := slices.SortedFunc(maps.Keys(counts), func(a, b int) int { return cmp.Or(counts[b]-counts[a], a-b) })

	var parts []string
	for _, angle := range angles {
		var l layout
		for _, rule := range p.rules {
			if r := boxAround(rule.min.turned(angle), rule.max.turned(angle)); r.width() < 1 && r.height() > 4 && angle%90 == 0 {
				l.borders = append(l.borders, r)
			}
		}
		slices.SortFunc(l.borders, func(a, b box) int { return cmp.Compare(a.min.x, b.min.x) })
		glyphs := make([]glyph, 0, counts[angle])
		for _, g := range p.glyphs {
			if g.angle == angle {
				g.at = g.at.turned(angle)
				glyphs = append(glyphs, g)
			}
		}
		parts = append(parts, l.arrange(l.fragments(glyphs)))
	}
	parts = append(parts, strings.Join(p.remarks, "\n"))
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}
