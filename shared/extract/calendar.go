package extract

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-ical"

	"github.com/gmail-mcp/gmail-mcp/shared/extract/internal/content"
)

// readCalendar lists a calendar's entries as labelled lines. iCalendar is legible as it is,
// so a file that does not parse, or holds no entry, comes back unchanged.
func readCalendar(f File) (found content.Content) {
	found = decode(f.Data, f.ContentType)
	defer func() { _ = recover() }() // the decoder panics on some malformed lines

	var entries []string
	decoder := ical.NewDecoder(strings.NewReader(withoutPadding(found.Text)))
	// The decoder answers EOF for a calendar that is cut short too, so they are counted.
	for begun := strings.Count(found.Text, "BEGIN:VCALENDAR"); begun > 0; begun-- {
		calendar, err := decoder.Decode()
		if err != nil {
			return found
		}
		for _, entry := range calendar.Children {
			if entry.Name != ical.CompTimezone {
				entries = append(entries, describeEntry(calendar, entry))
			}
		}
	}
	if _, err := decoder.Decode(); errors.Is(err, io.EOF) && len(entries) > 0 {
		found.Text = strings.Join(entries, "\n")
	}
	return found
}

// withoutPadding drops blank lines and the spaces that end a line, except where the line is
// folded: there they are part of the value.
func withoutPadding(source string) string {
	lines := slices.DeleteFunc(strings.Split(unixLines(source), "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	for i, line := range lines {
		if i == len(lines)-1 || !strings.ContainsAny(lines[i+1][:1], " \t") {
			lines[i] = strings.TrimRight(line, " \t")
		}
	}
	return strings.Join(lines, "\n")
}

func describeEntry(calendar *ical.Calendar, entry *ical.Component) string {
	fields := []struct {
		property, label string
		show            func(ical.Prop) string
	}{
		{ical.PropSummary, "Title", calendarText},
		{ical.PropStatus, "Status", calendarText},
		{ical.PropDateTimeStart, "Start", calendarTimes},
		{ical.PropDateTimeEnd, "End", calendarEnd},
		{ical.PropDuration, "Duration", calendarText},
		{ical.PropDue, "Due", calendarTimes},
		{ical.PropFreeBusy, "Busy", calendarTimes},
		{ical.PropRecurrenceRule, "Repeats", calendarText},
		{ical.PropRecurrenceDates, "Also on", calendarTimes},
		{ical.PropExceptionDates, "Except on", calendarTimes},
		{ical.PropRecurrenceID, "Applies to the occurrence of", calendarTimes},
		{ical.PropLocation, "Location", calendarText},
		{ical.PropOrganizer, "Organizer", calendarPerson},
		{ical.PropAttendee, "Attendee", calendarPerson},
		{ical.PropURL, "Link", calendarText},
		{ical.PropConference, "Join", calendarText},
		{"X-GOOGLE-CONFERENCE", "Join", calendarText},
		{"X-MICROSOFT-SKYPETEAMSMEETINGURL", "Join", calendarText},
		{ical.PropAttach, "Attachment", calendarAttachment},
		{ical.PropComment, "Comment", calendarText},
		{ical.PropDescription, "Description", calendarText},
	}
	var text strings.Builder
	for _, method := range calendar.Props.Values(ical.PropMethod) {
		writeField(&text, "Method", method.Value)
	}
	for _, field := range fields {
		for _, property := range entry.Props.Values(field.property) {
			writeField(&text, field.label, field.show(property))
		}
	}
	return text.String()
}

// calendarText unescapes a value. Prop.Text would end it at the first bare comma, which many
// programs leave unescaped.
func calendarText(p ical.Prop) string {
	unescape := strings.NewReplacer(`\n`, "\n", `\N`, "\n", `\,`, ",", `\;`, ";", `\\`, `\`)
	return strings.TrimSpace(unescape.Replace(p.Value))
}

const calendarDate = "20060102"

// calendarTimes keeps each time in the zone that the sender chose, and names that zone.
func calendarTimes(p ical.Prop) string {
	values := strings.Split(p.Value, ",")
	for i, value := range values {
		local, isUTC := strings.CutSuffix(value, "Z")
		zone := cmp.Or(p.Params.Get(ical.ParamTimezoneID), "local time")
		if isUTC {
			zone = "UTC"
		}
		if day, err := time.Parse(calendarDate, value); err == nil {
			values[i] = day.Format("Mon 2006-01-02") + " (all day)"
		} else if moment, err := time.Parse(calendarDate+"T150405", local); err == nil {
			values[i] = moment.Format("Mon 2006-01-02 15:04") + " (" + zone + ")"
		}
	}
	return strings.Join(values, ", ")
}

// calendarEnd gives an all-day entry's last day; the file holds the day after it.
func calendarEnd(p ical.Prop) string {
	if day, err := time.Parse(calendarDate, p.Value); err == nil {
		p.Value = day.AddDate(0, 0, -1).Format(calendarDate)
	}
	return calendarTimes(p)
}

func calendarPerson(p ical.Prop) string {
	person := p.Value
	if scheme, address, _ := strings.Cut(p.Value, ":"); strings.EqualFold(scheme, "mailto") {
		person = address
	}
	if name := p.Params.Get(ical.ParamCommonName); name != "" && name != person {
		person = name + " <" + person + ">"
	}
	if p.Params.Get(ical.ParamRole) == "OPT-PARTICIPANT" {
		person += ", optional"
	}
	if answer := p.Params.Get(ical.ParamParticipationStatus); answer != "" {
		person += ", " + strings.ToLower(answer)
	}
	return person
}

func calendarAttachment(p ical.Prop) string {
	if p.Params.Get(ical.ParamEncoding) != "" {
		return cmp.Or(p.Params.Get("X-FILENAME"), p.Params.Get("FILENAME"), "embedded file")
	}
	return p.Value
}
