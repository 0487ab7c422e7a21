package tools

import (
	"context"
	"encoding/base64"

	"github.com/gmail-mcp/gmail-mcp/shared/budget"
	"github.com/gmail-mcp/gmail-mcp/shared/extract"
	"github.com/gmail-mcp/gmail-mcp/shared/failure"
	"github.com/gmail-mcp/gmail-mcp/shared/mailbox"
	"github.com/gmail-mcp/gmail-mcp/shared/results"
	"github.com/gmail-mcp/gmail-mcp/shared/toolkit"
)

var attachmentTools = []toolkit.Declaration{getAttachment}

// maxImageBytes caps an image block, which is outside the result's budget.
const maxImageBytes = 4_000_000

type attachmentFormat string

const (
	asText  attachmentFormat = "TEXT"
	asBytes attachmentFormat = "BYTES"
)

func (attachmentFormat) Values() []string { return enum(asText, asBytes) }

type getAttachmentInput struct {
	MessageID    string           `json:"messageId" arg:"id"`
	AttachmentID string           `json:"attachmentId" doc:"An id from the message's attachments."`
	Format       attachmentFormat `json:"format,omitempty" default:"TEXT" doc:"BYTES gives base64."`
	Offset       int              `json:"offset,omitempty" doc:"A result's nextOffset."`
	toolkit.Sized
}

type attachmentResult struct {
	Filename   string `json:"filename,omitempty"`
	MIMEType   string `json:"mimeType,omitempty"`
	Size       int    `json:"size"`
	Text       string `json:"text,omitempty"`
	Content    string `json:"content,omitempty"`
	HiddenText bool   `json:"hiddenText,omitempty"`
	NextOffset int    `json:"nextOffset,omitempty"`
	Note       string `json:"note,omitempty"`

	data []byte
}

var getAttachment = toolkit.Tool[getAttachmentInput, attachmentResult]{
	Name:  "get_attachment",
	Title: "Read an attachment",
	Description: "Reads an attachment: the text of a PDF, Word, Excel, PowerPoint, CSV, HTML, calendar, mail or text file, or an image as an image. " +
		"To pass a file on, do not read it: attach it by messageId and attachmentId.",
	Effect: toolkit.Reads, Hints: readHints, Scopes: readScopes,
	Run: runGetAttachment,
	Fit: func(in getAttachmentInput, out *attachmentResult, b budget.Budget) (err error) {
		var fits bool
		if in.Format == asBytes {
			fits, err = b.Bytes(out.data, in.Offset, func(piece []byte, nextOffset int) any {
				out.Content, out.NextOffset = base64.StdEncoding.EncodeToString(piece), nextOffset
				return out
			})
		} else {
			fits, err = b.Text(out.Text, in.Offset, func(piece string, nextOffset int) any {
				out.Text, out.NextOffset = piece, nextOffset
				return out
			})
		}
		if err == nil && !fits {
			return results.TooSmall(b)
		}
		return err
	},
}

func runGetAttachment(ctx context.Context, call *toolkit.Call, in getAttachmentInput) (out attachmentResult, err error) {
	message, err := call.Mailbox.Message(ctx, in.MessageID, mailbox.Full)
	if err != nil {
		return out, err
	}
	attachment, err := call.Mailbox.FindAttachment(ctx, message, in.AttachmentID)
	if err != nil {
		return out, err
	}
	size := mailbox.Size(attachment)
	if size > extract.MaxInput {
		return out, failure.Invalidf("The attachment is %.1f MB, which is over the %d MB that this server reads. The person can open it in Gmail.",
			float64(size)/(1<<20), extract.MaxInput>>20)
	}
	// Large files take turns from the start. Downloaded side by side, they would leave no room to read any.
	takesTurn := in.Format == asText && size > 1<<20
	if takesTurn {
		settle, err := call.Memory.Borrow(ctx, extract.MaxMemory)
		if err != nil {
			return out, err
		}
		defer settle(0)
	}
	if err := call.Mailbox.Reserve(ctx, size); err != nil {
		return out, err
	}
	file, err := call.Mailbox.Download(ctx, message.Id, attachment)
	if err != nil {
		return out, err
	}
	out = attachmentResult{Filename: file.Name, MIMEType: attachment.MIMEType, Size: len(file.Content), data: file.Content}
	if in.Format == asBytes {
		return out, nil
	}

	source := extract.File{Name: file.Name, ContentType: file.ContentType, Data: file.Content}
	if !takesTurn {
		settle, err := call.Memory.Borrow(ctx, extract.MemoryNeeded(source))
		if err != nil {
			return out, err
		}
		defer settle(0)
	}
	read, err := extract.Text(ctx, source)
	if ctx.Err() != nil {
		return out, ctx.Err()
	} else if err != nil {
		return out, failure.Invalidf("%v", err)
	}
	out.MIMEType, out.Text, out.HiddenText, out.Note = read.MIMEType, read.Text, read.Hidden, read.Note
	switch {
	case read.Image && len(file.Content) > maxImageBytes:
		out.Note = "This image is over 4 MB, too large to show. The BYTES format gives it in pieces."
	case read.Image:
		call.ShowImage(read.MIMEType, file.Content)
	}
	return out, nil
}
