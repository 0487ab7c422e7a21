// Package office reads the text of Word, Excel and PowerPoint files (Office Open XML).
package office

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/gmail-mcp/gmail-mcp/shared/extract/internal/content"
)

// ErrOtherArchive reports a zip file that is no Word, Excel or PowerPoint file.
var ErrOtherArchive = errors.New("not an Office file")

const typePrefix = "application/vnd.openxmlformats-officedocument."

// Read returns the text of a docx, xlsx or pptx file. When the file is damaged, the error
// comes together with the text that could be read.
func Read(data []byte) (content.Content, error) {
	zipped, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return content.Content{}, err
	}
	a := &archive{parts: map[string]*zip.File{}}
	// The declared sizes can be trusted: archive/zip fails on a part that outgrows its own.
	var unpacked uint64
	for _, file := range zipped.File {
		a.parts[partKey(file.Name)] = file
		unpacked += min(file.UncompressedSize64, content.MaxUnpacked+1)
	}
	if a.parts["_rels/.rels"] == nil {
		return content.Content{}, ErrOtherArchive
	}

	main := a.open("").relatedByKind("officeDocument")
	var read func(part) string
	switch folder, _, _ := strings.Cut(main.name, "/"); {
	case a.damage != nil:
		return content.Content{}, a.damage
	case folder == "word":
		a.found.MIMEType, read = typePrefix+"wordprocessingml.document", readDocument
	case folder == "xl" && path.Ext(main.name) == ".xml":
		a.found.MIMEType, read = typePrefix+"spreadsheetml.sheet", readWorkbook
	case folder == "ppt":
		a.found.MIMEType, read = typePrefix+"presentationml.presentation", readPresentation
	default:
		return content.Content{}, ErrOtherArchive
	}
	if unpacked > content.MaxUnpacked {
		return content.Content{}, content.ErrUnpackedLimit
	}
	a.found.Text = strings.TrimSpace(read(main))
	if slices.ContainsFunc(zipped.File, func(file *zip.File) bool { return isMisnamed(file, data) }) {
		a.damage = errors.New("the index and a part disagree on its name")
	}
	return a.found, a.damage
}

// isMisnamed compares a part's name in the index with that in its own header. No checksum
// covers names, and an optional part under a damaged one would pass for absent.
func isMisnamed(file *zip.File, data []byte) bool {
	const signature, nameOffset = "PK\x03\x04", 30
	end, err := file.DataOffset()
	if err != nil || end > int64(len(data)) {
		return true
	}
	start := bytes.LastIndex(data[:end-nameOffset+int64(len(signature))], []byte(signature)) + nameOffset
	return !strings.HasPrefix(partKey(string(data[start:end])), partKey(file.Name))
}

// An archive is an open file, and what has been learned while reading it.
type archive struct {
	parts  map[string]*zip.File
	found  content.Content
	damage error // the last flaw met; reading goes on with the other parts
}

// A part is one XML file of an archive. One without a name stands for an absent part and is empty.
type part struct {
	*archive
	name    string
	targets map[string]string // by relationship ID: a part's name, or a URL
	byKind  map[string][]string
}

func partKey(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

// open returns a part with its relationships. The empty name gives those of the archive itself.
func (a *archive) open(name string) part {
	p := part{archive: a, name: name, targets: map[string]string{}, byKind: map[string][]string{}}
	folder, file := path.Split(name)
	relationships := part{archive: a, name: folder + "_rels/" + file + ".rels"}
	if a.parts[relationships.name] == nil {
		return p
	}
	for n := range relationships.elements("Relationship") {
		target := n.attr("Target")
		if n.attr("TargetMode") != "External" {
			if unescaped, err := url.PathUnescape(target); err == nil {
				target = unescaped
			}
			if !path.IsAbs(target) {
				target = path.Join(folder, target)
			}
			target = partKey(target)
		}
		kind := path.Base(n.attr("Type"))
		p.targets[n.attr("Id")] = target
		p.byKind[kind] = append(p.byKind[kind], target)
	}
	return p
}

// related opens the part that a relationship ID points to.
func (p part) related(id string) part {
	name := p.targets[id]
	if name == "" {
		p.damage = fmt.Errorf("%s has no relationship %q", p.name, id)
		return part{archive: p.archive}
	}
	return p.open(name)
}

// relatedByKind opens the first related part of a kind, such as "styles", if there is one.
func (p part) relatedByKind(kind string) part {
	if len(p.byKind[kind]) == 0 {
		return part{archive: p.archive}
	}
	return p.open(p.byKind[kind][0])
}

// blocks gathers paragraphs and tables, with a blank line between them.
type blocks struct {
	strings.Builder
	inList bool
}

func (b *blocks) add(text string) { b.write(text, false) }

// write adds a block. List items follow each other without a blank line.
func (b *blocks) write(text string, listItem bool) {
	if strings.TrimSpace(text) == "" || b.Len() > content.MaxText {
		return
	}
	if b.Len() > 0 {
		b.WriteByte('\n')
		if !listItem || !b.inList {
			b.WriteByte('\n')
		}
	}
	b.WriteString(text)
	b.inList = listItem
}

// cellText is the text without blank lines, which a table cell has no room for.
func (b *blocks) cellText() string {
	return strings.ReplaceAll(b.String(), "\n\n", "\n")
}
