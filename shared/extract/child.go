package extract

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gmail-mcp/gmail-mcp/shared/extract/internal/content"
)

const (
	// childName is the argv[0] that makes a process the child.
	childName = "gmail-mcp-extract"
	// childMemory bounds the child: what it had mapped at its start, plus childGrowth.
	childMemory = 384 << 20
	// childGrowth is four of the Go heap's 64 MiB arenas, and room for threads and bookkeeping.
	childGrowth = 296 << 20
	// childHeapGoal makes the collector work harder well before the hard cap.
	childHeapGoal = 192 << 20
	childMaxStack = 32 << 20
	// crashExitCode is the Go runtime's, after a panic or a stack overflow.
	crashExitCode = 2
)

// The child is entered from init because main is not always ours: the functions buildpack
// and "go test" both generate one.
func init() {
	if len(os.Args) == 1 && os.Args[0] == childName {
		if err := serveParent(os.Stdin, os.Stdout); err != nil {
			os.Exit(1)
		}
		syscall.Exit(0) // os.Exit(0) lingers for a second under the race detector
	}
}

// A request precedes the file's bytes on the child's standard input.
type request struct {
	Format      format
	ContentType string
	Size        int
}

// A reply precedes the text on the child's standard output.
type reply struct {
	Content content.Content // without its text
	Size    int
	Refusal string // the sentence for a limit that was passed
}

func readInChild(ctx context.Context, format format, f File) (content.Content, error) {
	header, err := json.Marshal(request{Format: format, ContentType: f.ContentType, Size: len(f.Data)})
	if err != nil {
		return content.Content{}, childFailed(ctx, err)
	}
	self, err := os.Executable()
	if err != nil {
		return content.Content{}, childFailed(ctx, err)
	}
	var crash crashReport
	child := exec.CommandContext(ctx, self)
	child.Args = []string{childName}
	// Nothing is inherited, since our environment holds secrets. These two settings keep
	// threads, and the C library's heap for each, from using up the capped address space.
	child.Env = []string{"GOMAXPROCS=1", "MALLOC_ARENA_MAX=1"}
	child.Stdin = io.MultiReader(bytes.NewReader(header), bytes.NewReader(f.Data))
	child.Stderr = &crash
	output, err := child.StdoutPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		return content.Content{}, childFailed(ctx, err)
	}

	answer, readErr := readReply(output)
	output.Close()
	err = cmp.Or(child.Wait(), readErr)
	switch {
	case crash.outOfMemory():
		return content.Content{}, errMemoryLimit
	case child.ProcessState.ExitCode() == crashExitCode:
		return content.Content{Note: noteDamaged}, nil
	case err != nil:
		return content.Content{}, childFailed(ctx, err)
	case answer.Refusal != "":
		return content.Content{}, errors.New(answer.Refusal)
	}
	return answer.Content, nil
}

// childFailed words a failure that is not the file's fault.
func childFailed(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return stopped(ctx)
	}
	return fmt.Errorf("The server could not run its attachment reader (%w). Try again.", err)
}

func readReply(output io.Reader) (reply, error) {
	var answer reply
	header := json.NewDecoder(output)
	if err := header.Decode(&answer); err != nil {
		return reply{}, err
	}
	size := min(answer.Size, content.MaxText)
	var text strings.Builder
	text.Grow(size)
	_, err := io.CopyN(&text, io.MultiReader(header.Buffered(), output), int64(size))
	answer.Content.Text = text.String()
	return answer, err
}

// serveParent is the whole life of the child.
func serveParent(input io.Reader, output io.Writer) error {
	// The parent kills a slow child; this covers a parent that died first.
	time.AfterFunc(2*timeLimit, func() { os.Exit(1) })
	debug.SetMemoryLimit(childHeapGoal)
	debug.SetMaxStack(childMaxStack)
	if err := capMemory(childGrowth); err != nil {
		return err
	}

	var job request
	header := json.NewDecoder(input)
	if err := header.Decode(&job); err != nil {
		return err
	}
	data := make([]byte, job.Size)
	if _, err := io.ReadFull(io.MultiReader(header.Buffered(), input), data); err != nil {
		return err
	}

	found, err := parse(job.Format, File{ContentType: job.ContentType, Data: data})
	answer := reply{Content: found, Size: len(found.Text)}
	answer.Content.Text = ""
	if err != nil {
		answer.Refusal = err.Error()
	}
	encoded, err := json.Marshal(answer)
	if err != nil {
		return err
	}
	_, err = io.Copy(output, io.MultiReader(bytes.NewReader(encoded), strings.NewReader(found.Text)))
	return err
}

// crashReport keeps the start of the child's standard error. It can quote the file, so it is
// never logged or returned.
type crashReport struct{ start []byte }

func (c *crashReport) Write(p []byte) (int, error) {
	const keep = 1024
	c.start = append(c.start, p[:min(len(p), keep-len(c.start))]...)
	return len(p), nil
}

func (c *crashReport) outOfMemory() bool {
	return slices.ContainsFunc([]string{"out of memory", " allocate ", "pthread_create failed"}, func(sign string) bool {
		return bytes.Contains(c.start, []byte(sign))
	})
}
