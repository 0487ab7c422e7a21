package relay

import (
	"net/http"
	"strings"
	"testing"

	"github.com/gmail-mcp/gmail-mcp/shared/failure"
)

// The tools' tests cover what Google is known to answer. These replies are only allowed by the protocol, or are broken.
func TestUnusualReplies(t *testing.T) {
	const stream = "text/event-stream; charset=utf-8"
	for name, c := range map[string]struct {
		status            int
		contentType, body string
		data              string
		read, write       failure.Kind
	}{
		"data on two lines": {200, stream, "id: 1\ndata:\n\ndata: {\"result\":\ndata:{\"structuredContent\":{\"a\":1}}}", `{"a":1}`, "", ""},
		"null data":         {200, "", `{"result":{"structuredContent":null,"content":[{"text":"{\"a\":1}"}]}}`, `{"a":1}`, "", ""},
		"no content":        {200, "", `{"result":{}}`, `{}`, "", ""},
		"stream ends early": {200, stream, "data: {\"method\":\"notifications/progress\"}\n\n", "", failure.Unavailable, failure.UnknownOutcome},
		"cut JSON":          {200, "", `{"result":{"content":[`, "", failure.Unavailable, failure.UnknownOutcome},
		"a page":            {404, "text/html", "<p>Not found", "", failure.Unavailable, failure.UnknownOutcome},
		"a list under 400":  {400, "", `{"result":{"tools":[]}}`, "", failure.Unavailable, failure.UnknownOutcome},
		"unknown method":    {200, "", `{"error":{"code":-32601,"message":"Method not supported"}}`, "", failure.Invalid, failure.Invalid},
		"internal error":    {200, "", `{"error":{"code":-32603,"message":"Oops"}}`, "", failure.Unavailable, failure.UnknownOutcome},
	} {
		response := &http.Response{StatusCode: c.status, Header: http.Header{"Content-Type": {c.contentType}}}
		for isWrite, want := range map[bool]failure.Kind{false: c.read, true: c.write} {
			reply, err := readReply(response, []byte(c.body), isWrite)
			if strings.TrimSpace(string(reply.Data)) != c.data || (err == nil) != (want == "") || err != nil && !failure.Is(err, want) {
				t.Errorf("%s, write %t: got %s and %v, want %s and %q", name, isWrite, reply.Data, err, c.data, want)
			}
		}
	}
}
