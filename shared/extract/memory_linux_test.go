//go:build !race

package extract

import (
	"strings"
	"testing"
)

func TestMemoryLimit(t *testing.T) {
	wantError(t, File{Data: multiplying(textAt(72, 700, strings.Repeat("a", 1000)))}, errMemoryLimit)
}
