// Package schema derives JSON Schemas from Go types and reads a model's
// arguments into them.
//
// A struct field's json tag gives its name; without omitempty it is required.
// Its doc tag describes it, unless in relay mode it has a relayDoc tag. Its
// default tag fills it when it is absent, and its arg tag may be one of:
//
//	id     a Gmail ID, checked before it goes into a URL
//	local  applied by this server, so never relayed to Google's
//	rest   something that Google's server lacks, so refused in relay mode
package schema

import (
	"reflect"
	"strings"
)

// Enum is a string type with a fixed set of values.
type Enum interface{ Values() []string }

// Shape is a Go type as JSON sees it.
type Shape struct {
	kind   reflect.Kind
	item   *Shape   // of a slice
	fields []field  // of a struct
	values []string // of an Enum
}

type field struct {
	name, fallback    string
	doc, relayDoc     string
	index             []int
	required          bool
	isID, local, rest bool
	shape             *Shape
}

// For returns the shape of T.
func For[T any]() *Shape { return shapeOf(reflect.TypeFor[T]()) }

func shapeOf(t reflect.Type) *Shape {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	s := &Shape{kind: t.Kind()}
	switch t.Kind() {
	case reflect.Slice:
		s.item = shapeOf(t.Elem())
	case reflect.Struct:
		for _, f := range reflect.VisibleFields(t) {
			if f.IsExported() && !f.Anonymous && f.Tag.Get("json") != "-" {
				s.fields = append(s.fields, fieldOf(f))
			}
		}
	case reflect.String:
		if enum, ok := reflect.Zero(t).Interface().(Enum); ok {
			s.values = enum.Values()
		}
	case reflect.Int64:
		s.kind = reflect.Int
	}
	return s
}

func fieldOf(f reflect.StructField) field {
	name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
	arg := f.Tag.Get("arg")
	return field{
		name: name, doc: f.Tag.Get("doc"), relayDoc: f.Tag.Get("relayDoc"), fallback: f.Tag.Get("default"),
		index: f.Index, required: options == "", shape: shapeOf(f.Type),
		isID: strings.Contains(arg, "id"), local: strings.Contains(arg, "local"), rest: strings.Contains(arg, "rest"),
	}
}

// Schema is the part of JSON Schema that every model's API accepts: single
// types, and no references or alternatives.
type Schema struct {
	Type        string             `json:"type"`
	Description string             `json:"description,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitzero"`
	Required    []string           `json:"required,omitempty"`

	Order []string `json:"-"` // the properties as declared
}

var jsonTypes = map[reflect.Kind]string{
	reflect.String: "string", reflect.Int: "integer", reflect.Bool: "boolean",
	reflect.Slice: "array", reflect.Struct: "object",
}

// Schema describes the shape. In relay mode it leaves out what Google's server lacks.
func (s *Shape) Schema(relay bool) *Schema {
	out := &Schema{Type: jsonTypes[s.kind], Enum: s.values}
	if s.item != nil {
		out.Items = s.item.Schema(relay)
	}
	if s.kind == reflect.Struct {
		out.Properties = map[string]*Schema{}
	}
	for _, f := range s.fields {
		if relay && f.rest {
			continue
		}
		if relay && f.relayDoc != "" {
			f.doc = f.relayDoc
		}
		property := f.shape.Schema(relay)
		property.Description = f.doc
		if f.fallback != "" {
			property.Description = strings.TrimSpace(f.doc + " Default " + f.fallback + ".")
		}
		out.Properties[f.name] = property
		out.Order = append(out.Order, f.name)
		if f.required {
			out.Required = append(out.Required, f.name)
		}
	}
	return out
}

// Relayed returns the given arguments as Google's server takes them.
func (s *Shape) Relayed(arguments any) map[string]any {
	value := reflect.ValueOf(arguments)
	relayed := map[string]any{}
	for _, f := range s.fields {
		if given := value.FieldByIndex(f.index); !f.local && !f.rest && !given.IsZero() {
			relayed[f.name] = given.Interface()
		}
	}
	return relayed
}

// FillLists makes the required lists of the struct behind result empty and not
// nil, so that a result's main list is always present.
func (s *Shape) FillLists(result any) {
	value := reflect.ValueOf(result).Elem()
	for _, f := range s.fields {
		if list := value.FieldByIndex(f.index); f.required && list.Kind() == reflect.Slice && list.IsNil() {
			list.Set(reflect.MakeSlice(list.Type(), 0, 0))
		}
	}
}
