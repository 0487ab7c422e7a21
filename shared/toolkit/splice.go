package toolkit

import (
	"bytes"
	"crypto/rand"
	"io"
	"slices"
	"strconv"

	"github.com/segmentio/encoding/json"
)

// The SDK would scan and copy a result three times on its way into the
// response. So it is given a marker to place, and Splice writes the result there.

// heldResult is the JSON of a result, and the marker that stands for it.
type heldResult struct {
	marker  string
	encoded []byte
}

// hold returns the markers for a result's text block and for its structuredContent.
func (r *Request) hold(encoded []byte) (text, structured string) {
	// Random, so that nothing else in the response, such as a request's ID, can equal it.
	marker := rand.Text()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.held = append(r.held, heldResult{marker, encoded})
	return "text:" + marker, "json:" + marker
}

// Splice writes the SDK's whole response with each marker replaced by its result.
func (r *Request) Splice(w io.Writer, response []byte) error {
	type place struct {
		at, length int
		content    []byte
	}
	var places []place
	r.mu.Lock()
	for _, held := range r.held {
		for kind, content := range map[string][]byte{"text:": quoted(held.encoded), "json:": held.encoded} {
			marker := strconv.AppendQuote(nil, kind+held.marker)
			if at := bytes.Index(response, marker); at >= 0 {
				places = append(places, place{at, len(marker), content})
			}
		}
	}
	r.mu.Unlock()
	slices.SortFunc(places, func(a, b place) int { return a.at - b.at })

	var pieces [][]byte
	done := 0
	for _, p := range places {
		pieces, done = append(pieces, response[done:p.at], p.content), p.at+p.length
	}
	// One write is one chunk and one system call.
	_, err := w.Write(bytes.Join(append(pieces, response[done:]), nil))
	return err
}

func quoted(text []byte) []byte {
	return json.AppendEscape(make([]byte, 0, len(text)+len(text)/8), string(text), 0)
}
