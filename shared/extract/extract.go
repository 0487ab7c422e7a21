// Package extract turns attachments into text for a model to read.
//
// Plain text is decoded in the calling process. Every other format is parsed in a child
// process of the same binary, so that a damaged file cannot crash or stall the server.
package extract

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gmail-mcp/gmail-mcp/shared/extract/internal/content"
)

// MaxInput is the size of the largest file that Text reads: Gmail's 25 MB, counted in binary.
const MaxInput = 25 << 20

// MaxMemory is what reading in the child can take. A small file can unpack to a large one, so it does not depend on the size.
const MaxMemory = childMemory + content.MaxText

const timeLimit = 10 * time.Second

const tryAnotherWay = " Open it in Gmail, or ask the sender for a smaller file."

var (
	errInputLimit    = errors.New("The attachment is larger than 25 MB, the limit for reading it as text." + tryAnotherWay)
	errUnpackedLimit = errors.New("The attachment unpacks to more than 100 MB, the limit for reading it as text." + tryAnotherWay)
	errTimeLimit     = errors.New("Reading the attachment took more than the limit of 10 seconds." + tryAnotherWay)
	errMarkupLimit   = errors.New("The attachment is past a limit for reading it as text")
	errMemoryLimit   = errors.New("Reading the attachment needs more memory than one file may use." + tryAnotherWay)
)

const (
	noteEmpty         = "The file is empty."
	noteNoText        = "The file holds no text."
	noteDamaged       = "The file is damaged, so its text cannot be read."
	notePartlyDamaged = "The file is damaged, so part of its text is missing."
	noteUnknown       = "No text can be read from this kind of file. PDF, docx, xlsx, pptx, HTML, calendar, mail and text files can be read."
	noteEncrypted     = "The file is encrypted, so its text cannot be read. Ask the sender for a copy without a password."
	noteCut           = "The text is cut after its first 32 MB."
)

// File is an attachment as it arrived.
type File struct {
	Name        string
	ContentType string // the part's whole Content-Type value, charset included
	Data        []byte
}

// Result is what can be read from a File.
type Result struct {
	MIMEType string // what the file really is, whatever the sender called it
	Text     string
	Hidden   bool   // text hidden from a reader was left out
	Image    bool   // PNG, JPEG, GIF or WebP: the caller returns Data as an MCP image
	Note     string // why there is no text, or only part of it
}

// Text reads a file. A damaged, encrypted or unknown file is no error: Result.Note explains it.
// An error means that the file is past a limit, that ctx has ended or that the child process
// could not run. Its text is a sentence for the model.
func Text(ctx context.Context, f File) (Result, error) {
	if len(f.Data) > MaxInput {
		return Result{}, errInputLimit
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit, errTimeLimit)
	defer cancel()
	if ctx.Err() != nil {
		return Result{}, stopped(ctx)
	}

	format, mimeType := identify(f)
	var found content.Content
	switch format {
	case formatImage:
		return Result{MIMEType: mimeType, Image: true}, nil
	case formatEmpty:
		found.Note = noteEmpty
	case formatEncrypted:
		found.Note = noteEncrypted
	case formatDamaged:
		found.Note = noteDamaged
	case formatUnknown:
		found.Note = noteUnknown
	case formatText:
		found = tidy(decode(f.Data, f.ContentType))
	default:
		var err error
		if found, err = readInChild(ctx, format, f); err != nil {
			return Result{}, err
		}
	}
	if found.MIMEType != "" {
		mimeType = found.MIMEType
	}
	return Result{MIMEType: mimeType, Text: found.Text, Hidden: found.Hidden, Note: found.Note}, nil
}

// MemoryNeeded is an upper bound, in bytes, of the memory that Text uses for a file,
// child process included and File.Data itself not.
func MemoryNeeded(f File) int64 {
	switch format, _ := identify(f); {
	case format < formatText:
		return 0
	case format == formatText:
		// One byte can become three in UTF-8, and tidying copies the text.
		return 9 * int64(len(f.Data))
	}
	return MaxMemory
}

// stopped words the end of ctx.
func stopped(ctx context.Context) error {
	if errors.Is(context.Cause(ctx), errTimeLimit) {
		return errTimeLimit
	}
	return fmt.Errorf("Reading the attachment was stopped: %w", ctx.Err())
}

// tidy gives a reader's text the form that callers rely on: valid UTF-8 within MaxText,
// with Unix line ends, and never empty without a note.
func tidy(c content.Content) content.Content {
	if len(c.Text) > content.MaxText {
		c.Text = strings.ToValidUTF8(c.Text[:content.MaxText], "")
		c.AddNote(noteCut)
	}
	c.Text = strings.ToValidUTF8(c.Text, "?")
	c.Text = unixLines(strings.ReplaceAll(c.Text, "\x00", ""))
	if strings.TrimSpace(c.Text) == "" {
		c.Text = ""
		if c.Note == "" {
			c.Note = noteNoText
		}
	}
	return c
}

func unixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
