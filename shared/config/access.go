package config

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/gmail-mcp/gmail-mcp/shared/failure"
)

// Access is how much an agent may do. Each level includes the ones below it.
type Access int

// The access levels.
const (
	AccessRead    Access = iota
	AccessDraft          // adds drafts, labels, trash, spam and bulk changes
	AccessConfirm        // adds sending, settings and deletions, each approved by the person
	AccessSend           // the same, unasked
)

var accessNames = []string{"read", "draft", "confirm", "send"}

func (a Access) String() string { return accessNames[a] }

// ParseAccess reads the name of a level, in any letter case.
func ParseAccess(value string) (Access, error) {
	level := slices.Index(accessNames, strings.ToLower(value))
	if level < 0 {
		return AccessRead, fmt.Errorf("%q is not one of %s", value, strings.Join(accessNames, ", "))
	}
	return Access(level), nil
}

// Narrowed lowers the level to the lowest that a URL's query asks for.
func (a Access) Narrowed(query url.Values) (Access, error) {
	for _, value := range query["access"] {
		asked, err := ParseAccess(failure.Clip(value))
		if err != nil {
			return a, err
		}
		a = min(a, asked)
	}
	return a, nil
}

// AddressList holds lower-case addresses and domains. An empty list allows everyone.
type AddressList []string

// Allows reports whether the address or its exact domain is listed.
func (l AddressList) Allows(address string) bool {
	if len(l) == 0 {
		return true
	}
	address = strings.Map(lowerASCII, address)
	// A second @, a % or a ! in the local part can route mail onwards to another domain.
	local, domain, found := strings.Cut(address, "@")
	if !found || strings.Contains(domain, "@") {
		return false
	}
	return slices.Contains(l, address) || (!strings.ContainsAny(local, "%!") && slices.Contains(l, domain))
}

// lowerASCII leaves other scripts alone: Unicode folding would let the Kelvin sign pass for a k.
func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

func parseAddressList(value string) (AddressList, error) {
	var list AddressList
	for _, entry := range List(strings.Map(lowerASCII, value)) {
		entry = strings.TrimPrefix(entry, "@")
		domain := entry[strings.Index(entry, "@")+1:]
		if strings.ContainsAny(entry, " \t\r\n<>;*/:\"") || strings.Contains(domain, "@") || !strings.Contains(strings.Trim(domain, "."), ".") {
			return nil, fmt.Errorf("%q is neither an address nor a domain; separate entries with commas", entry)
		}
		list = append(list, entry)
	}
	if value != "" && len(list) == 0 {
		return nil, fmt.Errorf("%q names no address or domain", value)
	}
	return list, nil
}
