package mailtext

import "strings"

// Entry is one message of a thread.
type Entry struct{ ID, Text string }

// Fold returns the texts of a thread, oldest first, each with the quotations
// that repeat an earlier message folded to a short marker.
func Fold(thread []Entry) []string {
	seen := map[string]bool{}
	texts := make([]string, len(thread))
	for i, entry := range thread {
		var kept []string
		for line := range strings.SplitSeq(entry.Text, "\n") {
			words := strings.TrimLeft(line, "> ")
			if !strings.HasPrefix(line, ">") || !seen[words] {
				kept = append(kept, line)
			} else if len(kept) == 0 || kept[len(kept)-1] != "[quoted text]" {
				kept = append(kept, "[quoted text]")
			}
			seen[words] = true
		}
		texts[i] = strings.Join(kept, "\n")
	}
	return texts
}
