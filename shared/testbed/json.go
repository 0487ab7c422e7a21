package testbed

import (
	"encoding/json"
	"strconv"
	"strings"
)

// JSON is a decoded value that tests read by path, such as "threads.0.id". A
// path that leads nowhere gives a zero value.
type JSON struct {
	Value  any
	Source string // set by Parse only
}

// Parse decodes text; anything but JSON gives a nil Value.
func Parse(text string) JSON {
	parsed := JSON{Source: text}
	_ = json.Unmarshal([]byte(text), &parsed.Value)
	return parsed
}

// At returns the value at a path. A negative index counts from the end.
func (j JSON) At(path string) JSON {
	value := j.Value
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		list, isList := value.([]any)
		object, _ := value.(map[string]any)
		value = object[step]
		if i, err := strconv.Atoi(step); err == nil && isList && -len(list) <= i && i < len(list) {
			value = list[(i+len(list))%len(list)]
		}
	}
	return JSON{Value: value}
}

// Has reports whether there is a value at a path.
func (j JSON) Has(path string) bool { return j.At(path).Value != nil }

// Text returns the string at a path.
func (j JSON) Text(path string) string {
	text, _ := j.At(path).Value.(string)
	return text
}

// Int returns the number at a path.
func (j JSON) Int(path string) int {
	number, _ := j.At(path).Value.(float64)
	return int(number)
}

// Bool reports whether the value at a path is true.
func (j JSON) Bool(path string) bool { return j.At(path).Value == true }

// List returns the items of the array at a path.
func (j JSON) List(path string) []JSON {
	values, _ := j.At(path).Value.([]any)
	items := make([]JSON, len(values))
	for i, value := range values {
		items[i] = JSON{Value: value}
	}
	return items
}

// Texts returns the string at field of each item of the array at a path; with an empty field, the items themselves.
func (j JSON) Texts(path, field string) []string {
	var texts []string
	for _, item := range j.List(path) {
		texts = append(texts, item.Text(field))
	}
	return texts
}

func (j JSON) String() string {
	encoded, _ := json.Marshal(j.Value)
	return string(encoded)
}
