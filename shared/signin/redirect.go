package signin

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/gmail-mcp/gmail-mcp/shared/config"
	"github.com/gmail-mcp/gmail-mcp/shared/failure"
)

// browserSchemes are those that a browser handles itself instead of handing them to an app.
var browserSchemes = []string{"about", "blob", "data", "file", "filesystem", "ftp", "intent", "javascript", "vbscript", "view-source", "ws", "wss"}

// parseRedirect accepts https, http on loopback, and an app's own scheme such as cursor:// (RFC 8252).
func parseRedirect(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	usable := err == nil && isPlain(address, u) && len(address) <= maxRedirectBytes
	if usable {
		switch u.Scheme {
		case "https":
			usable = u.Hostname() != ""
		case "http":
			usable = isLocal(u)
		default:
			// An opaque address can wrap another, as microsoft-edge:https://… does, whose host the consent page would not show.
			usable = u.Scheme != "" && u.Opaque == "" && !slices.Contains(browserSchemes, u.Scheme)
		}
	}
	if !usable {
		return nil, refuse(invalidRedirect, "The app's return address %s is not safe. It must use https, http on loopback or the app's own scheme, "+
			"and be ASCII with no fragment or user name. Tell the app's maker.", failure.Clip(address))
	}
	return u, nil
}

// isLocal reports whether an address stays on the person's device. Under an app's own scheme, the host proves nothing.
func isLocal(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && config.IsLoopback(u.Hostname())
}

// isPlain rules out the forms of a URL that a person, a browser and this server could each read differently.
func isPlain(address string, u *url.URL) bool {
	return u.User == nil && !strings.ContainsFunc(address+u.Host, func(r rune) bool { return r <= ' ' || r > '~' || r == '\\' || r == '#' })
}

// redirect returns where to send the person: the address asked for if it is listed, or else the only one.
func (c client) redirect(asked string) (string, error) {
	if asked == "" && len(c.Redirects) == 1 {
		asked = c.Redirects[0]
	}
	if asked == "" {
		return "", refuse(invalidRequest, "The app did not say where to return to (redirect_uri). Tell the app's maker.")
	}
	if _, err := parseRedirect(asked); err != nil {
		return "", err
	}
	if !slices.ContainsFunc(c.Redirects, func(listed string) bool { return withoutLoopbackPort(listed) == withoutLoopbackPort(asked) }) {
		return "", refuse(invalidRedirect, "The app wants to return to %s, which it did not register. "+
			"If you started this yourself, remove the server from the app and add it again. If not, close this page.", failure.Clip(asked))
	}
	return asked, nil
}

// withoutLoopbackPort drops the part of an address that a desktop app picks anew at each sign-in.
func withoutLoopbackPort(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" || u.Port() == "" || !config.IsLoopback(u.Hostname()) {
		return address
	}
	return strings.Replace(address, u.Host, strings.TrimSuffix(u.Host, ":"+u.Port()), 1)
}

// returnToClient ends the browser's part, with a code or an error. The address's own query stays as it is.
func (s *Server) returnToClient(w http.ResponseWriter, asked request, answer url.Values) {
	answer.Set("iss", s.Config.PublicURL)
	if asked.State != "" {
		answer.Set("state", asked.State)
	}
	separator := "?"
	if strings.Contains(asked.Redirect, "?") {
		separator = "&"
	}
	seeOther(w, asked.Redirect+separator+answer.Encode())
}

// seeOther redirects with the one status after which no browser repeats a POST.
func seeOther(w http.ResponseWriter, address string) {
	w.Header().Set("Location", address)
	w.WriteHeader(http.StatusSeeOther)
}
