package signin_test

import (
	"testing"

	"github.com/gmail-mcp/gmail-mcp/shared/testbed"
)

func TestSignIn(t *testing.T) {
	bed := testbed.New(t).WithSignIn()
	token, err := testbed.SignIn(bed.Origin, bed.Box)
	if err != nil {
		t.Fatal(err)
	}
	if got := bed.As(token).OK("get_profile", nil).Text("emailAddress"); got != testbed.Owner {
		t.Errorf("signed in as %q", got)
	}
}
