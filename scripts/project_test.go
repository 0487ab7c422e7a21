// Package scripts holds the tests of the deploy scripts and of cloudbuild.yaml.
package scripts

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// project is a copy of the scripts beside a stand-in for a Google Cloud project.
// testdata/gcloud describes the files that make up its state.
type project struct {
	t        *testing.T
	checkout string
	cloud    string
	bin      string
}

func newProject(t *testing.T) *project {
	t.Helper()
	p := &project{t: t, checkout: t.TempDir(), cloud: t.TempDir(), bin: t.TempDir()}
	for _, name := range []string{"scripts/setup.sh", "scripts/deploy.sh", "scripts/release.sh", "infra/outputs.tf"} {
		writeFile(t, filepath.Join(p.checkout, name), readFile(t, filepath.Join("..", name)))
	}
	for _, name := range []string{"gcloud", "terraform", "check"} {
		writeFile(t, filepath.Join(p.bin, name), readFile(t, filepath.Join("testdata", name)))
	}
	// The scripts get no other PATH, so they cannot reach a real gcloud or terraform.
	for _, name := range strings.Fields("base64 bash cat cmp cp cut dirname grep head rm sed tail tr") {
		path, err := exec.LookPath(name)
		if err != nil {
			t.Skipf("the deploy scripts need %s", name)
		}
		must(t, os.Symlink(path, filepath.Join(p.bin, name)))
	}
	return p
}

// run runs a command line with the given answers. It forgets earlier calls.
func (p *project) run(commandLine, answers string, env ...string) (output string, succeeded bool) {
	p.write("calls", "")
	cmd := exec.CommandContext(p.t.Context(), "bash", strings.Fields(commandLine)...)
	cmd.Dir = p.checkout
	cmd.Env = append(env, "PATH="+p.bin, "CLOUD="+p.cloud, "CHECK=check")
	cmd.Stdin = strings.NewReader(answers)
	out, err := cmd.CombinedOutput()
	p.t.Logf("%s\n%s\ncalls:\n%s", commandLine, out, p.read("calls"))
	return string(out), err == nil
}

func (p *project) mustRun(commandLine, answers string, env ...string) string {
	p.t.Helper()
	output, succeeded := p.run(commandLine, answers, env...)
	if !succeeded {
		p.t.Fatalf("%s failed", commandLine)
	}
	return output
}

func (p *project) mustFail(message, commandLine, answers string, env ...string) {
	p.t.Helper()
	if output, succeeded := p.run(commandLine, answers, env...); succeeded || !strings.Contains(output, message) {
		p.t.Fatalf("%s did not fail with %q", commandLine, message)
	}
}

func (p *project) write(name, content string) { writeFile(p.t, filepath.Join(p.cloud, name), content) }

// read returns a file of the project's state, or nothing if it is absent.
func (p *project) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(p.cloud, name))
	return strings.TrimSuffix(string(content), "\n")
}

func (p *project) wantCallsInOrder(parts ...string) {
	p.t.Helper()
	rest := p.read("calls")
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			p.t.Fatalf("%q was not called in its turn", part)
		}
	}
}

func (p *project) wantNoCalls(parts ...string) {
	p.t.Helper()
	for _, part := range parts {
		if strings.Contains(p.read("calls"), part) {
			p.t.Errorf("%q was called", part)
		}
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o755))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
