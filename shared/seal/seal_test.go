package seal

import (
	"context"
	"errors"
	"testing"
	"time"
)

const storedKey = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="

var (
	today   = time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)
	purpose = For("undo", "ada@example.com")
)

func sealer(keys string, now time.Time) *Sealer {
	return New(func(context.Context) (string, error) { return keys, nil }, func() time.Time { return now })
}

// stored was sealed in format 1. It must open in every later release.
const stored = "AYHY1wWQsEUMZl438aFAaLe1aSDq5u7Y3VsJ0lzQcs6wof1xSxsuzeJQhH7LRuA5G3sBC25WGQ"

func TestOpen(t *testing.T) {
	for name, c := range map[string]struct {
		sealer  *Sealer
		purpose Purpose
		want    error
	}{
		"as sealed":        {sealer(storedKey, today), purpose, nil},
		"after a rotation": {sealer(NewKey()+", "+storedKey, today), purpose, nil},
		"key withdrawn":    {sealer(NewKey(), today), purpose, ErrInvalid},
		"expired":          {sealer(storedKey, today.Add(time.Hour)), purpose, ErrExpired},
		"another purpose":  {sealer(storedKey, today), For("apply", "ada@example.com"), ErrInvalid},
		"another account":  {sealer(storedKey, today), For("undo", "bo@example.com"), ErrInvalid},
		"shifted border":   {sealer(storedKey, today), For("undoa", "da@example.com"), ErrInvalid},
	} {
		var value string
		if err := c.sealer.Open(t.Context(), c.purpose, stored, &value); !errors.Is(err, c.want) || (err == nil) != (value == "kept") {
			t.Errorf("%s: %q, %v", name, value, err)
		}
	}
}

func TestFirstKeySeals(t *testing.T) {
	newer := NewKey()
	sealed, _ := sealer(newer+","+storedKey, today).Seal(t.Context(), purpose, time.Hour, 7)
	var value int
	if err := sealer(newer, today).Open(t.Context(), purpose, sealed, &value); err != nil || value != 7 {
		t.Errorf("%d, %v", value, err)
	}
}

func FuzzOpen(f *testing.F) {
	for _, seed := range []string{"", "AQ", stored + "A", stored + "\n", stored[:len(stored)-1], "B" + stored[1:], stored[:40] + "_" + stored[41:]} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, sealed string) {
		var value string
		if err := sealer(storedKey, today).Open(t.Context(), purpose, sealed, &value); sealed != stored && !errors.Is(err, ErrInvalid) {
			t.Errorf("%q opened as %q, %v", sealed, value, err)
		}
	})
}
