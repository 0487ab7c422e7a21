package emulator

import (
	"reflect"
	"strings"
	"sync"
)

// mask is a parsed fields parameter. A nil mask selects everything.
type mask map[string]mask

// parseMask reads "a,b/c,d(e,f)" and checks its names against the schema.
func parseMask(text string, schema reflect.Type) (m mask, ok bool) {
	if text == "" {
		return nil, true
	}
	m = mask{}
	rest, ok := m.readList(strings.ReplaceAll(text, " ", ""), schema)
	return m, ok && rest == ""
}

func (m mask) readList(text string, schema reflect.Type) (rest string, ok bool) {
	for {
		if text, ok = m.readItem(text, schema); !ok {
			return "", false
		}
		if text, ok = strings.CutPrefix(text, ","); !ok {
			return text, true
		}
	}
}

func (m mask) readItem(text string, schema reflect.Type) (rest string, ok bool) {
	end := strings.IndexAny(text+",", ",/()")
	name, rest := text[:end], text[end:]
	field, known := jsonFields(schema)[name]
	if !strings.HasPrefix(rest, "/") && !strings.HasPrefix(rest, "(") {
		m[name] = nil
		return rest, known || name == "*"
	}
	if !known {
		return "", false
	}
	inner, seen := m[name]
	if inner == nil {
		inner = mask{}
	}
	if !seen {
		m[name] = inner
	}
	if rest[0] == '/' {
		return inner.readItem(rest[1:], field.Type)
	}
	if rest, ok = inner.readList(rest[1:], field.Type); !ok {
		return "", false
	}
	return strings.CutPrefix(rest, ")")
}

// apply returns the selected part of an answer, or nil when nothing is left.
func (m mask) apply(answer any) any {
	if _, all := m["*"]; all || m == nil || answer == nil {
		return answer
	}
	value := reflect.Indirect(reflect.ValueOf(answer))
	if value.Kind() == reflect.Slice {
		items := make([]any, value.Len())
		for i := range items {
			if items[i] = m.apply(value.Index(i).Interface()); items[i] == nil {
				items[i] = object{}
			}
		}
		return items
	}
	fields := jsonFields(value.Type())
	selected := object{}
	for name, inner := range m {
		field, exists := fields[name]
		if !exists || omitted(field, value.FieldByIndex(field.Index)) {
			continue
		}
		item := value.FieldByIndex(field.Index).Interface()
		if strings.HasSuffix(field.Tag.Get("json"), ",string") {
			item = quoted{item}
		}
		if kept := inner.apply(item); kept != nil {
			selected[name] = kept
		}
	}
	if len(selected) == 0 {
		return nil
	}
	return selected
}

func omitted(field reflect.StructField, value reflect.Value) bool {
	empty := value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0
	return empty && strings.Contains(field.Tag.Get("json"), ",omitempty")
}

var fieldsByType sync.Map

// jsonFields maps the JSON names of a struct, or of the struct in a slice or pointer, to its fields.
func jsonFields(t reflect.Type) map[string]reflect.StructField {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	if fields, cached := fieldsByType.Load(t); cached {
		return fields.(map[string]reflect.StructField)
	}
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = field
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}
