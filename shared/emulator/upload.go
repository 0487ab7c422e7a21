package emulator

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"
	"sync"
)

const (
	maxMessageBytes = 35 << 20
	resumePath      = "/upload/gmail/v1/resumable/"
)

var errTooLarge = newError(http.StatusRequestEntityTooLarge, "INVALID_ARGUMENT", "uploadTooLarge",
	fmt.Sprintf("Media is too large. Limit: %d", maxMessageBytes))

// upload is a resumable upload.
type upload struct {
	mu  sync.Mutex
	req *request
	// result is given again to a client that repeats the last chunk, so nothing is sent twice.
	result *reply
}

func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request, req *request) {
	mediaType := r.Header.Get("Content-Type")
	var refusal *apiError
	kind := req.query.Get("uploadType")
	switch kind {
	case "media":
		req.body, req.media = nil, req.body
	case "multipart":
		mediaType, refusal = req.splitUpload(mediaType)
	case "resumable":
		mediaType = r.Header.Get("X-Upload-Content-Type")
	default:
		refusal = invalidValue("uploadType", kind)
	}
	if refusal == nil && !strings.HasPrefix(mediaType, "message/") {
		refusal = newError(http.StatusBadRequest, "INVALID_ARGUMENT", "badContent",
			fmt.Sprintf("Media type '%s' is not supported. Valid media types: [message/*]", mediaType))
	}
	switch {
	case refusal != nil:
		s.exchange(w, r, req.call(s.liveToken(bearer(r))), func() reply { return errorReply(refusal) }, errorReply)
	case kind == "resumable":
		s.startUpload(w, r, req)
	default:
		s.serveGmail(w, r, req)
	}
}

// splitUpload separates the JSON from the media, whose type it returns.
func (req *request) splitUpload(contentType string) (mediaType string, refusal *apiError) {
	_, params, _ := mime.ParseMediaType(contentType) // without a boundary, reading fails below
	parts := multipart.NewReader(bytes.NewReader(req.body), params["boundary"])
	for _, into := range []*[]byte{&req.body, &req.media} {
		part, err := parts.NextRawPart()
		if err == nil {
			mediaType = part.Header.Get("Content-Type")
			*into, err = io.ReadAll(part)
		}
		if err != nil {
			return "", invalidArgument("Malformed multipart body.")
		}
	}
	return mediaType, nil
}

func (s *Server) startUpload(w http.ResponseWriter, r *http.Request, req *request) {
	token := s.liveToken(bearer(r))
	call := req.call(token)
	call.Method = "upload"
	s.exchange(w, r, call, func() reply {
		if err := req.admit(r, token); err != nil {
			return errorReply(err)
		}
		id := rand.Text()
		s.update(func() { s.uploads[id] = &upload{req: req} })
		return reply{status: http.StatusOK, header: http.Header{"Location": {origin(r) + resumePath + id}}}
	}, errorReply)
}

func origin(r *http.Request) string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

func (s *Server) serveChunk(w http.ResponseWriter, r *http.Request) {
	s.mu.RLock()
	up := s.uploads[r.PathValue("upload")]
	s.mu.RUnlock()
	if up == nil {
		errorReply(errNotFound).write(w, r)
		return
	}
	chunk, ok := readBody(w, r)
	if !ok {
		return
	}
	contentRange := r.Header.Get("Content-Range")
	last := !strings.HasSuffix(contentRange, "/*")
	token := s.liveToken(bearer(r))
	call := up.req.call(token)
	if !last {
		call.Method = "upload"
	}
	s.exchange(w, r, call, func() reply {
		up.mu.Lock()
		defer up.mu.Unlock()
		if up.result != nil {
			return reply{status: up.result.status, body: up.result.body}
		}
		offset := len(up.req.media)
		_, _ = fmt.Sscanf(contentRange, "bytes %d-", &offset) // "bytes */N" has no offset
		if offset < 0 || offset > len(up.req.media) {
			return errorReply(invalidValue("Content-Range", contentRange))
		}
		up.req.media = append(up.req.media[:offset], chunk...)
		if !last {
			return resumeIncomplete(r, len(up.req.media))
		}
		result := s.runGmail(r, up.req, token, call.InFlight)
		if result.status == http.StatusOK {
			up.result, up.req.media = &result, nil
		}
		return result
	}, errorReply)
}

func resumeIncomplete(r *http.Request, received int) reply {
	header := http.Header{"Range": {fmt.Sprintf("bytes=0-%d", received-1)}}
	if r.Header.Get("X-GUploader-No-308") != "yes" {
		return reply{status: http.StatusPermanentRedirect, header: header}
	}
	header.Set("X-Http-Status-Code-Override", "308")
	return reply{status: http.StatusOK, header: header}
}
