// Package pdftext reads the text of a PDF, page by page and in reading order.
//
// pdfcpu opens the file: cross-references, repair, encryption and compression. This package
// follows each page's drawing commands to learn where every glyph lands, and lays those out.
package pdftext

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/pdfcpu/pdfcpu/pkg/filter"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/model"

	"github.com/gmail-mcp/gmail-mcp/shared/extract/internal/content"
)

// maxDepth bounds the nesting of the page tree, of form fields and of reusable drawings.
const maxDepth = 32

// A document is an open PDF.
type document struct {
	table    *model.XRefTable
	fonts    map[int]*font  // by object number
	drawings map[int][]byte // decoded forms by object number, since pages share them
	spare    []glyph        // the last page's glyphs, whose memory the next one reuses
	unpacked int64
	flaws    int // counts what could not be read
	found    content.Content
}

// Read returns the text of a PDF.
func Read(data []byte) (content.Content, error) {
	settings := model.NewStatelessConfiguration()
	settings.ValidationMode = model.ValidationRelaxed
	settings.Limits.MaxDecodeBytes = content.MaxUnpacked
	file, err := pdfcpu.Read(context.Background(), bytes.NewReader(data), settings)
	switch {
	case errors.Is(err, filter.ErrDecodeLimitExceeded):
		return content.Content{}, content.ErrUnpackedLimit
	case errors.Is(err, pdfcpu.ErrWrongPassword), err != nil && bytes.Contains(data, []byte("/Encrypt ")):
		return content.Content{}, content.ErrEncrypted
	case err != nil:
		return content.Content{}, err
	case file.Root == nil:
		return content.Content{}, errors.New("no catalog")
	}

	d := &document{table: file.XRefTable, fonts: map[int]*font{}, drawings: map[int][]byte{}}
	catalog := d.resolve(*file.Root)
	pages := collectPages(catalog.key("Pages"), map[int]bool{})
	if len(pages) == 0 {
		return content.Content{}, errors.New("no pages")
	}
	d.readPages(pages)
	if d.unpacked > content.MaxUnpacked {
		return content.Content{}, content.ErrUnpackedLimit
	}
	if catalog.key("Names").key("EmbeddedFiles").exists() {
		d.found.AddNote("Files embedded in the PDF are not included.")
	}
	if catalog.key("AcroForm").key("XFA").exists() && len(catalog.key("AcroForm").key("Fields").items()) == 0 {
		d.found.AddNote("The PDF is an XFA form, whose content only Adobe Reader can show.")
	}
	return d.found, nil
}

func collectPages(node value, seen map[int]bool) []value {
	if seen[node.number] && node.number != 0 {
		return nil
	}
	seen[node.number] = true
	if !node.key("Kids").exists() && node.key("Type").name() != "Pages" {
		return []value{node}
	}
	var pages []value
	for _, kid := range node.key("Kids").items() {
		pages = append(pages, collectPages(kid, seen)...)
	}
	return pages
}

func (d *document) readPages(pages []value) {
	var text strings.Builder
	var scanned, unmapped, damaged []int
	anyText := false
	for i, page := range pages {
		if text.Len() > content.MaxText || d.unpacked > content.MaxUnpacked {
			break
		}
		number, flawsBefore := i+1, d.flaws
		drawn := d.draw(page)
		body := drawn.text()
		switch {
		case d.flaws > flawsBefore || !page.exists():
			damaged = append(damaged, number)
		case drawn.unmapped > 0:
			unmapped = append(unmapped, number)
		case drawn.looksScanned():
			scanned = append(scanned, number)
		}
		anyText = anyText || body != ""
		if body == "" {
			body = "[no text]"
		}
		fmt.Fprintf(&text, "## Page %d\n\n%s\n\n", number, body)
	}

	if anyText {
		d.found.Text = strings.TrimSpace(text.String())
	}
	d.notePages(scanned, "There is no text layer for %s: the content is scanned or drawn as a picture.")
	d.notePages(unmapped, "Text is missing from %s, because a font does not say which characters it draws.")
	d.notePages(damaged, "The file is damaged, so text may be missing from %s.")
}

// notePages names pages in a note, as in "pages 2, 5-9".
func (d *document) notePages(numbers []int, sentence string) {
	const mostRanges = 20
	var ranges []string
	for i := 0; i < len(numbers); i++ {
		if len(ranges) == mostRanges {
			ranges = append(ranges, fmt.Sprintf("and %d more", len(numbers)-i))
			break
		}
		first := i
		for i+1 < len(numbers) && numbers[i+1] == numbers[i]+1 {
			i++
		}
		span := strconv.Itoa(numbers[first])
		if i > first {
			span += "-" + strconv.Itoa(numbers[i])
		}
		ranges = append(ranges, span)
	}
	if len(numbers) == 1 {
		d.found.AddNote(fmt.Sprintf(sentence, "page "+ranges[0]))
	} else if len(numbers) > 1 {
		d.found.AddNote(fmt.Sprintf(sentence, "pages "+strings.Join(ranges, ", ")))
	}
}
