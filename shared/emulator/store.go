package emulator

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// Everything in this file expects the account to be locked.

// content is a parsed message. It is made once and never changes.
type content struct {
	raw     []byte
	root    *part
	snippet string
}

func parseContent(raw []byte) content {
	root := parsePart(raw, "", "text/plain", 0)
	return content{raw: raw, root: root, snippet: snippetOf(root.readable())}
}

// stored is a message in a mailbox.
type stored struct {
	content
	// number is the ID as a number. Its high bits are the date, so it orders messages.
	number  uint64
	id      string
	draftID string
	thread  *thread
	date    time.Time
	// labels is replaced, never changed in place, so answers and history share it.
	labels    []string
	historyID uint64
	// withheld is the reason for which the MCP server does not show the message.
	withheld string
	// words caches the searchable form of each field.
	words map[string]string
}

func (m *stored) has(label string) bool { return slices.Contains(m.labels, label) }

type thread struct {
	id       string
	messages []*stored // oldest first
}

func (t *thread) historyID() (latest uint64) {
	for _, m := range t.messages {
		latest = max(latest, m.historyID)
	}
	return latest
}

func byNumber(a, b *stored) int { return cmp.Compare(a.number, b.number) }

// insert files a message in a thread or, if that is nil, in a new one.
func (a *Account) insert(c content, t *thread, labels []string, date time.Time) *stored {
	const serialBits = 20
	m := &stored{content: c, thread: t, labels: labels, date: date.Truncate(time.Millisecond)}
	for m.id == "" || a.messages[m.id] != nil {
		m.number = uint64(max(date.UnixMilli(), 0))<<serialBits | a.server.serial.Add(1)%(1<<serialBits)
		m.id = fmt.Sprintf("%016x", m.number)
	}
	if t == nil {
		m.thread = &thread{id: m.id}
	}
	position, _ := slices.BinarySearchFunc(m.thread.messages, m, byNumber)
	m.thread.messages = slices.Insert(m.thread.messages, position, m)
	a.threads[m.thread.id] = m.thread
	a.messages[m.id] = m
	a.unsorted = a.unsorted || len(a.ordered) > 0 && a.ordered[len(a.ordered)-1].number > m.number
	a.ordered = append(a.ordered, m)
	for _, id := range messageIDs(c.root.header("Message-ID")) {
		a.byMessageID[id] = m
	}
	a.record(messageAdded, m, nil)
	return m
}

// oldestFirst sorts on demand, so that filling a mailbox in any order stays linear.
func (a *Account) oldestFirst() []*stored {
	if a.unsorted {
		slices.SortFunc(a.ordered, byNumber)
		a.unsorted = false
	}
	return a.ordered
}

func (a *Account) remove(m *stored) {
	without := func(sorted []*stored) []*stored {
		position, _ := slices.BinarySearchFunc(sorted, m, byNumber)
		return slices.Delete(sorted, position, position+1)
	}
	a.ordered = without(a.oldestFirst())
	if m.thread.messages = without(m.thread.messages); len(m.thread.messages) == 0 {
		delete(a.threads, m.thread.id)
	}
	delete(a.messages, m.id)
	delete(a.drafts, m.draftID)
	for _, id := range messageIDs(m.root.header("Message-ID")) {
		if a.byMessageID[id] == m {
			delete(a.byMessageID, id)
		}
	}
	a.record(messageDeleted, m, nil)
}

// threadByHeaders finds the thread of an arriving mail: that of a message
// which it refers to and whose subject it shares.
func (a *Account) threadByHeaders(root *part) *thread {
	for _, id := range slices.Backward(messageIDs(root.header("References") + root.header("In-Reply-To"))) {
		if parent := a.byMessageID[id]; parent != nil && parent.root.topic() == root.topic() {
			return parent.thread
		}
	}
	return nil
}

// lookup finds a message or thread by an ID in a request.
func lookup[T any](items map[string]*T, id string) (*T, error) {
	number, err := strconv.ParseUint(id, 16, 64)
	if err != nil {
		return nil, errInvalidID
	}
	item := items[fmt.Sprintf("%016x", number)]
	if item == nil {
		return nil, errNotFound
	}
	return item, nil
}

// scan returns a page of matches, newest first, and the next page's token.
func (a *Account) scan(p page, match matcher) (hits []*stored, next string) {
	older := a.oldestFirst()
	if p.token != 0 {
		end, _ := slices.BinarySearchFunc(older, &stored{number: p.token}, byNumber)
		older = older[:end]
	}
	for _, m := range slices.Backward(older) {
		if !match(m) {
			continue
		}
		if len(hits) == p.size {
			return hits, pageToken(hits[len(hits)-1].number)
		}
		hits = append(hits, m)
	}
	return hits, ""
}

// oncePerThread narrows a scan's matcher to each thread's newest match.
func oncePerThread(match matcher) matcher {
	seen := map[*thread]bool{}
	return func(m *stored) bool {
		if seen[m.thread] || !match(m) {
			return false
		}
		seen[m.thread] = true
		position, _ := slices.BinarySearchFunc(m.thread.messages, m, byNumber)
		return !slices.ContainsFunc(m.thread.messages[position+1:], match)
	}
}
