package gmailapi

import (
	"context"

	"github.com/segmentio/encoding/json"
	"google.golang.org/api/googleapi"
)

// readCall is a gmail/v1 call that fetches a T.
type readCall[Self, T any] interface {
	Context(context.Context) Self
	Do(...googleapi.CallOption) (*T, error)
}

type targetKey struct{}

// Get is call.Context(ctx).Do(options...) for an answer that can be large.
// gmail/v1 would copy it and scan it twice with encoding/json, which costs more
// than all that is then done with the mail, so the transport decodes it in place.
func Get[T any, Call readCall[Call, T]](ctx context.Context, call Call, options ...googleapi.CallOption) (*T, error) {
	target := new(T)
	if _, err := call.Context(context.WithValue(ctx, targetKey{}, target)).Do(options...); err != nil {
		return nil, err
	}
	return target, nil
}

// decodeForGet fills the target of Get, if ctx has one, and returns the body that gmail/v1 is to see.
// The target's strings point into body, which must not change afterwards.
func decodeForGet(ctx context.Context, body []byte) ([]byte, error) {
	target := ctx.Value(targetKey{})
	// Gmail answers 204 with no body when a field mask matches nothing.
	if target == nil || len(body) == 0 {
		return body, nil
	}
	_, err := json.Parse(body, target, json.ZeroCopy|json.DontMatchCaseInsensitiveStructFields)
	return []byte("{}"), err
}
