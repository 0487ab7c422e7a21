package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/gmail-mcp/gmail-mcp/shared/auth"
	"github.com/gmail-mcp/gmail-mcp/shared/failure"
	"github.com/gmail-mcp/gmail-mcp/shared/memory"
	"github.com/gmail-mcp/gmail-mcp/shared/toolkit"
)

const (
	maxRequestBytes = 32 << 20
	// smallRequest is the most that is read before the caller is known and memory is set aside.
	smallRequest = 256 << 10
	// requestCopies counts the copies of a large body between the socket and Gmail, most of them the SDK's.
	requestCopies = 12
	maxBatch      = 50
)

var errTooLarge = fmt.Errorf("The request is over %d MiB. Attach large files by messageId and attachmentId, or share them by link.", maxRequestBytes>>20)

// endpoint guards the SDK's handler, and lets a tool call decide the HTTP status.
type endpoint struct {
	dispatcher *toolkit.Dispatcher
	protocol   http.Handler
	memory     *memory.Pool
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	policy, err := e.dispatcher.Policy(r.URL.RawQuery)
	if err != nil {
		refuse(w, http.StatusBadRequest, jsonrpc.CodeInvalidRequest, fmt.Errorf("In the URL, %w", err))
		return
	}
	origin := publicOrigin(e.dispatcher.Config, r)
	request := &toolkit.Request{
		Authorization: r.Header.Get("Authorization"),
		Resource:      origin + r.URL.EscapedPath(),
		Language:      r.Header.Get("Accept-Language"),
		Trace:         traceID(r),
		Policy:        policy,
		Memory:        e.memory.Lease(),
	}
	defer request.Memory.Close()
	answer := &answerWriter{ResponseWriter: w, request: request, metadataURL: origin + auth.MetadataPath + r.URL.RequestURI()}

	r = r.Clone(request.Attach(r.Context()))
	if r.Method == http.MethodPost && !e.readBody(answer, r) {
		return
	}
	// Replies are always plain JSON, so there is no reason to turn away a client that accepts only that.
	r.Header.Set("Accept", "application/json, text/event-stream")
	e.protocol.ServeHTTP(answer, r)
}

// readBody checks the body and puts it back for the SDK. When it reports false it has answered.
func (e *endpoint) readBody(w *answerWriter, r *http.Request) bool {
	if r.ContentLength > maxRequestBytes {
		refuse(w, http.StatusRequestEntityTooLarge, jsonrpc.CodeInvalidRequest, errTooLarge)
		return false
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, smallRequest))
	if len(body) == smallRequest {
		if refusal := e.admit(r, w.request); refusal != nil {
			auth.Challenge{Cause: failure.From(refusal), Scopes: auth.ScopesFor(w.request.Policy.Access)}.Write(w.ResponseWriter, w.metadataURL)
			return false
		}
		body, err = io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(body), r.Body), maxRequestBytes+1))
	}

	switch {
	case len(body) > maxRequestBytes:
		refuse(w, http.StatusRequestEntityTooLarge, jsonrpc.CodeInvalidRequest, errTooLarge)
	case err != nil || !json.Valid(body):
		refuse(w, http.StatusBadRequest, jsonrpc.CodeParseError, errors.New("The request's body is not valid JSON."))
	case batchSize(body) > maxBatch:
		refuse(w, http.StatusBadRequest, jsonrpc.CodeInvalidRequest, fmt.Errorf("A batch holds at most %d requests.", maxBatch))
	default:
		r.Body = io.NopCloser(bytes.NewReader(body))
		return true
	}
	return false
}

// admit lets a large body in only from a known caller, and only when there is room for it.
func (e *endpoint) admit(r *http.Request, request *toolkit.Request) error {
	if _, err := e.dispatcher.Verifier.Verify(r.Context(), request.Authorization, request.Resource); err != nil {
		return err
	}
	size := r.ContentLength
	if size < 0 {
		size = maxRequestBytes
	}
	return request.Memory.Grow(r.Context(), size*requestCopies)
}

func batchSize(body []byte) int {
	var batch []struct{}
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		_ = json.Unmarshal(body, &batch) // items of the wrong type still count, and the SDK reports them
	}
	return len(batch)
}

// refuse answers a request that never reached a tool.
func refuse(w http.ResponseWriter, status int, code int64, why error) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]any{"jsonrpc": "2.0", "id": nil, "error": jsonrpc.Error{Code: code, Message: why.Error()}})
}

// answerWriter completes the SDK's answer with the calls' results, or replaces it
// when a call has asked for a 401, 403 or 503. The SDK writes a JSON answer in
// one piece, after every call has ended.
type answerWriter struct {
	http.ResponseWriter
	request     *toolkit.Request
	metadataURL string

	decided, replaced bool
}

func (w *answerWriter) passes() bool {
	if !w.decided {
		w.decided = true
		if challenge := w.request.Challenge(); challenge != nil {
			challenge.Write(w.ResponseWriter, w.metadataURL)
			w.replaced = true
		}
	}
	return !w.replaced
}

func (w *answerWriter) WriteHeader(status int) {
	if w.passes() {
		w.ResponseWriter.WriteHeader(status)
	}
}

func (w *answerWriter) Write(data []byte) (int, error) {
	if !w.passes() {
		return len(data), nil
	}
	whole := w.request.Splice(data)
	if w.Header().Get("Content-Type") == "application/json" {
		w.Header().Set("Content-Length", strconv.Itoa(len(whole))) // saves the writes of chunking
	}
	_, err := w.ResponseWriter.Write(whole)
	return len(data), err
}
