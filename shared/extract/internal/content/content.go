// Package content holds what the readers of every file format have in common.
package content

import (
	"errors"
	"strings"
)

const (
	// MaxUnpacked caps the bytes that a reader may decompress from one file.
	MaxUnpacked = 100 << 20
	// MaxText caps the text of one file. A reader may stop once it has passed it.
	MaxText = 32 << 20
)

var (
	// ErrUnpackedLimit reports that a file holds more than MaxUnpacked.
	ErrUnpackedLimit = errors.New("unpacked size over the limit")
	// ErrEncrypted reports that a file cannot be opened without a password or key.
	ErrEncrypted = errors.New("encrypted")
)

// Content is what a reader found in a file.
type Content struct {
	MIMEType string // set by a reader that learns the format from the inside
	Text     string
	Hidden   bool   // text hidden from a reader was left out
	Note     string // what is missing from Text, and why
}

// AddNote appends a sentence to the note, once.
func (c *Content) AddNote(sentence string) {
	if !strings.Contains(c.Note, sentence) {
		c.Note = strings.TrimSpace(c.Note + " " + sentence)
	}
}

// Squeeze puts text on one line, with single spaces between its words.
func Squeeze(text string) string {
	return strings.Join(strings.Fields(text), " ")
}
