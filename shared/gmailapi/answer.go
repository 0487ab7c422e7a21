package gmailapi

import (
	"bytes"
	"context"
	"io"
	"sync"

	"github.com/gmail-mcp/gmail-mcp/shared/failure"
	"github.com/gmail-mcp/gmail-mcp/shared/memory"
)

const (
	// smallAnswer is read before asking for memory; nearly all answers end within it.
	smallAnswer = 512 << 10
	// maxAnswer holds the base64 of the largest message that Gmail sends.
	maxAnswer = 48 << 20
	// answerCopies counts the copies made on the way to a result: read, parsed, decoded, rendered.
	answerCopies = 5
)

// buffers let an answer of unknown length be allocated once, at its real size.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// ReadAnswer reads one of Google's answers and charges lease, unless it is
// nil, for the memory that using it will take.
func ReadAnswer(ctx context.Context, body io.Reader, lease *memory.Lease) ([]byte, error) {
	buffer := buffers.Get().(*bytes.Buffer)
	buffer.Reset()
	_, err := buffer.ReadFrom(io.LimitReader(body, smallAnswer))
	answer := bytes.Clone(buffer.Bytes())
	if buffers.Put(buffer); err != nil {
		return nil, err
	}
	if len(answer) < smallAnswer {
		if lease != nil {
			err = lease.Grow(ctx, int64(len(answer))*answerCopies)
		}
		return answer, err
	}

	// A compressed answer does not announce its size, so assume the worst until it has been read.
	if lease != nil {
		settle, err := lease.Borrow(ctx, maxAnswer*answerCopies)
		if err != nil {
			return nil, err
		}
		defer func() { settle(int64(len(answer)) * answerCopies) }()
	}
	answer, err = io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(answer), body), maxAnswer))
	if err == nil && len(answer) == maxAnswer {
		answer, err = nil, failure.Invalidf("Google's answer is over %d MiB. Ask for a lighter format, or for single messages.", maxAnswer>>20)
	}
	return answer, err
}
