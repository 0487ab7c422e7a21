package emulator

import (
	"slices"
	"strings"
	"time"

	"google.golang.org/api/gmail/v1"
)

// Message is a stored message at the moment it was asked for.
type Message struct {
	ID, ThreadID string
	// DraftID is empty unless the message is a draft.
	DraftID string
	// Labels are IDs, sorted.
	Labels []string
	Date   time.Time
	// Raw is the MIME source. It is shared, and must not be changed.
	Raw []byte

	root *part
}

func (m *stored) snapshot() *Message {
	if m == nil {
		return nil
	}
	return &Message{
		ID: m.id, ThreadID: m.thread.id, DraftID: m.draftID,
		Labels: slices.Sorted(slices.Values(m.labels)), Date: m.date, Raw: m.raw, root: m.root,
	}
}

// HasLabel reports whether the message carries the label with this ID.
func (m *Message) HasLabel(id string) bool { return slices.Contains(m.Labels, id) }

// Header returns a header's first value, decoded as Gmail serves it.
func (m *Message) Header(name string) string { return m.root.header(name) }

// Text returns the text/plain body in UTF-8, with "\n" for line breaks.
func (m *Message) Text() string { return strings.ReplaceAll(m.root.body("text/plain"), "\r\n", "\n") }

// HTML returns the text/html body in UTF-8, with "\n" for line breaks.
func (m *Message) HTML() string { return strings.ReplaceAll(m.root.body("text/html"), "\r\n", "\n") }

// Files returns the attachments and inline images.
func (m *Message) Files() []File { return m.root.files() }

func (p *part) files() (files []File) {
	for file := range p.ownParts {
		if file.isFile() {
			id := strings.Trim(file.header("Content-ID"), "<>")
			files = append(files, File{Name: file.filename, Type: file.mimeType, Data: file.content, ContentID: id})
		}
	}
	return files
}

func (p *part) isFile() bool { return !p.isBody() && !strings.HasPrefix(p.mimeType, "multipart/") }

// Message returns the message with this ID, or nil.
func (a *Account) Message(id string) *Message {
	defer a.lock()()
	return a.messages[id].snapshot()
}

// Draft returns the message of the draft with this ID, or nil.
func (a *Account) Draft(draftID string) *Message {
	defer a.lock()()
	return a.drafts[draftID].snapshot()
}

// Search returns the matches of a Gmail query, oldest first, with drafts, spam and trash.
func (a *Account) Search(query string) []*Message {
	defer a.lock()()
	return a.snapshots(a.compileQuery(query))
}

// Messages returns every message, oldest first, with drafts, spam and trash.
func (a *Account) Messages() []*Message { return a.Search("") }

// Drafts returns the drafts, oldest first.
func (a *Account) Drafts() []*Message { return a.Search("in:draft") }

// Sent returns all mail labelled SENT, oldest first, however it came there.
func (a *Account) Sent() []*Message { return a.Search("in:sent") }

// Thread returns a thread's messages, oldest first.
func (a *Account) Thread(id string) []*Message {
	defer a.lock()()
	return a.snapshots(func(m *stored) bool { return m.thread.id == id })
}

func (a *Account) snapshots(match matcher) (found []*Message) {
	for _, m := range a.oldestFirst() {
		if match(m) {
			found = append(found, m.snapshot())
		}
	}
	return found
}

// Labels returns the user labels in order of creation.
func (a *Account) Labels() []*gmail.Label {
	defer a.lock()()
	return copies(a.labels[len(systemLabelIDs):])
}

// LabelID returns the ID of the label with this name, or "".
func (a *Account) LabelID(name string) string {
	defer a.lock()()
	if label := a.labelNamed(name); label != nil {
		return label.Id
	}
	return ""
}

// Filters returns the filters in order of creation.
func (a *Account) Filters() []*gmail.Filter {
	defer a.lock()()
	return copies(a.filters)
}

// Vacation returns the vacation responder's settings.
func (a *Account) Vacation() gmail.VacationSettings {
	defer a.lock()()
	return a.vacation
}

// copies lets items be read after the account is unlocked.
func copies[T any](items []*T) []*T {
	copied := make([]*T, len(items))
	for i, item := range items {
		copied[i] = new(*item)
	}
	return copied
}
