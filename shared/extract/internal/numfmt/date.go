package numfmt

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

const (
	secondsPerDay = 24 * 60 * 60
	dayZero       = -2209161600 // 1899-12-30 in Unix time
	lastDay       = 2958466     // the end of the year 9999
	daysTo1904    = 1462
	// Day 60 is 29 February 1900, which never was, so earlier days are counted one off.
	falseLeapDay = 60
)

// date displays a count of days, not negative, as a date, a time or a duration.
func (s section) date(days float64, from1904 bool) string {
	precision := math.Pow10(min(countDigits(s.tokens), 3)) // only fractions of a second use digits
	milliseconds := int64(math.Round(days*secondsPerDay*precision) * 1000 / precision)
	moment := time.UnixMilli(dayZero*1000 + milliseconds).UTC()
	if from1904 {
		moment = moment.AddDate(0, 0, daysTo1904)
	} else if days < falseLeapDay {
		moment = moment.AddDate(0, 0, 1)
	}

	var out strings.Builder
	subsecond := fmt.Sprintf("%03d", milliseconds%1000)
	for i, t := range s.tokens {
		switch {
		case t.kind == datePart:
			out.WriteString(s.datePart(i, moment))
		case t.kind == elapsed:
			unit := map[string]int64{"h": 3600, "m": 60, "s": 1}[letter(t)]
			fmt.Fprintf(&out, "%0*d", len(t.text), milliseconds/1000/unit)
		case t.kind == meridiem:
			out.WriteString(moment.Format("PM"))
		case t.kind == digit && subsecond != "":
			out.WriteByte(subsecond[0])
			subsecond = subsecond[1:]
		default:
			out.WriteString(t.text)
		}
	}
	return out.String()
}

func letter(t token) string { return strings.ToLower(t.text[:1]) }

func (s section) datePart(at int, moment time.Time) string {
	length := len(s.tokens[at].text)
	padded := func(n int) string { return fmt.Sprintf("%0*d", min(length, 2), n) }
	byLength := func(layouts ...string) string { return moment.Format(layouts[min(length, len(layouts))-1]) }
	switch letter(s.tokens[at]) {
	case "y":
		return byLength("06", "06", "2006")
	case "e": // the year of an era, given in the common one
		return moment.Format("2006")
	case "d", "a":
		return byLength("2", "02", "Mon", "Monday")
	case "h":
		if s.has(meridiem) {
			return padded((moment.Hour()+11)%12 + 1)
		}
		return padded(moment.Hour())
	case "s":
		return padded(moment.Second())
	case "m":
		if length <= 2 && s.meansMinutes(at) {
			return padded(moment.Minute())
		}
		return byLength("1", "01", "Jan", "January")
	}
	return ""
}

// meansMinutes tells an "m" that follows hours or precedes seconds from one for the month.
func (s section) meansMinutes(at int) bool {
	isPart := func(t token) bool { return t.kind == datePart || t.kind == elapsed }
	for _, t := range slices.Backward(s.tokens[:at]) {
		if isPart(t) {
			if letter(t) == "h" {
				return true
			}
			break
		}
	}
	later := s.tokens[at+1:]
	next := slices.IndexFunc(later, isPart)
	return next >= 0 && letter(later[next]) == "s"
}
