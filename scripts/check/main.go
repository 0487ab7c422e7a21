// Command check diagnoses a gmail-mcp deployment, and names the fix for what it finds wrong.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

const (
	tokenVariable   = "GMAIL_MCP_TOKEN"
	idTokenVariable = "GMAIL_MCP_ID_TOKEN"

	usage = `Usage: go run ./scripts/check URL

  ` + tokenVariable + `      an access token; adds one real read, whose content is not printed
  ` + idTokenVariable + `   an ID token, for a function that requires Cloud Run IAM
`
)

func main() {
	os.Exit(run(os.Args[1:], os.Getenv, os.Stdout))
}

// run returns the exit status: 1 for a failed check, 2 for wrong usage.
func run(args []string, getenv func(string) string, out io.Writer) int {
	if len(args) != 1 || strings.HasPrefix(args[0], "-") {
		fmt.Fprint(out, usage)
		return 2
	}
	d, err := newDeployment(args[0], getenv(tokenVariable), getenv(idTokenVariable))
	if err != nil {
		fmt.Fprintf(out, "%v\n\n%s", err, usage)
		return 2
	}

	// Each step relies on the ones before it.
	for _, step := range []struct {
		name string
		run  func() (string, error)
	}{
		{"discovery", d.checkDiscovery},
		{"sign-in", d.checkSignIn},
		{"tools", d.checkTools},
		{"challenge", d.checkChallenge},
		{"read", d.checkRead},
	} {
		found, err := step.run()
		status := "ok"
		if _, ok := errors.AsType[skipped](err); ok {
			status, found = "skip", err.Error()
		} else if err != nil {
			fmt.Fprintf(out, "FAIL  %-10s %s\n", step.name, d.redact(err.Error()))
			return 1
		}
		fmt.Fprintf(out, "%-5s %-10s %s\n", status, step.name, found)
	}
	return 0
}

// skipped says why a step does not apply.
type skipped string

func (s skipped) Error() string { return string(s) }
