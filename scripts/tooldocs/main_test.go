package main

import (
	"os"
	"strings"
	"testing"
)

func TestReferenceIsCurrent(t *testing.T) {
	committed, err := os.ReadFile("../../docs/tools.md")
	var current strings.Builder
	write(&current)
	if err != nil || strings.ReplaceAll(string(committed), "\r\n", "\n") != current.String() {
		t.Errorf("docs/tools.md is stale (%v); run: go run ./scripts/tooldocs > docs/tools.md", err)
	}
}
