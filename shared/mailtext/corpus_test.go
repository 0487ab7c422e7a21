package mailtext

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// eachSample runs a subtest for each matching file of the public mail corpus.
func eachSample(t *testing.T, pattern string, check func(t *testing.T, path, content string)) {
	folder := os.Getenv("MAIL_CORPUS")
	if folder == "" {
		t.Skip("MAIL_CORPUS is not set")
	}
	paths, err := filepath.Glob(filepath.Join(folder, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no %s in %s: %v", pattern, folder, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { check(t, path, readFile(t, path)) })
	}
}

func readFile(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func readRaw(t *testing.T, raw string) *Mail {
	root, err := FromRaw([]byte(raw))
	if err != nil {
		t.Fatal(err)
	}
	return mustParse(t, root)
}

func TestNoCorpusMessageReadsAsEmpty(t *testing.T) {
	eachSample(t, "*/*/*.eml", func(t *testing.T, _, raw string) {
		m := readRaw(t, raw)
		if body := m.Body(); !utf8.ValidString(body.Text) || body.Hidden || (body.Text == "" && len(m.Attachments) == 0) {
			t.Errorf("got %#v", body)
		}
	})
}

func checkReply(t *testing.T, reply, want string, earlier ...string) {
	if got := oneLine(foldLast(append(earlier, reply)...)); got != want {
		t.Errorf("%s\nfolded to %q, want %q", reply, got, want)
	}
	if got := foldLast("Some other mail.", reply); got != reply {
		t.Errorf("without its original it folded to %q", got)
	}
}

func TestTalonTextRepliesFold(t *testing.T) {
	eachSample(t, "talon/standard_replies/*.eml", func(t *testing.T, path, raw string) {
		reply := readRaw(t, raw).Body().Text
		earlier, want := []string{"Hi"}, "Hello [quoted m1]"
		switch filepath.Base(path) {
		case "apple_mail_2.eml":
			earlier = []string{"Hi there!"}
		case "iphone.eml":
			want = "Hello Sent from my iPhone [quoted m1]"
		case "thunderbird.eml":
			want = "[quoted m1] Hello"
		case "outlook.eml":
			earlier = []string{strings.Replace(reply[strings.Index(reply, "Hi dan"):], "<mailto:dan.le@example.com>", "", 1)}
		case "sparrow.eml":
			earlier = append(earlier, "Hello\n\nOn Apr 3, 2012, at 4:19 PM, bob wrote:\n\n> Hi")
			want = oneLine(reply[:strings.Index(reply, "On Tuesday")]) + " [quoted m2]"
		}
		checkReply(t, reply, want, earlier...)
	})
}

func TestTalonHTMLRepliesFold(t *testing.T) {
	eachSample(t, "talon/html_replies/*.html", func(t *testing.T, _, source string) {
		checkReply(t, mustConvert(t, source).Text, "Hi. I am fine. Thanks, Alex [quoted m1]", "Hello! How are you?\n\nThanks,\nSasha.")
	})
}

func TestPostmarkTemplatesKeepTextAndLinks(t *testing.T) {
	unseen := regexp.MustCompile(`(?s)<head>.*</head>|<!--.*?-->|<span class="preheader".*?</span>`)
	tags, links := regexp.MustCompile(`<[^>]*>`), regexp.MustCompile(`<a [^>]*href="([^"#]+)"`)
	eachSample(t, "postmark/*.html", func(t *testing.T, path, source string) {
		body, seen := mustConvert(t, source), unseen.ReplaceAllString(source, "")
		// The parser moves stray text out of tables, so words are counted, not ordered.
		words := plainWords(body.Text)
		for _, word := range plainWords(html.UnescapeString(tags.ReplaceAllString(seen, " "))) {
			i := slices.Index(words, word)
			if i < 0 {
				t.Fatalf("%q is missing", word)
			}
			words[i] = ""
		}
		for _, link := range links.FindAllStringSubmatch(seen, -1) {
			if !strings.Contains(body.Text, html.UnescapeString(link[1])) {
				t.Errorf("the link %s is missing", link[1])
			}
		}
		if want := strings.Contains(source, `<span class="preheader"`); body.Hidden != want {
			t.Errorf("Hidden is %v", body.Hidden)
		}
		text := readFile(t, strings.TrimSuffix(path, "html")+"txt")
		if Choose(text, source) != Choose(text, "") {
			t.Error("the text part was taken for a stub")
		}
	})
}
