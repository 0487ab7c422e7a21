package signin

import (
	"crypto/rand"
	"errors"
	"net/http"
	"strings"

	"github.com/gmail-mcp/gmail-mcp/shared/seal"
)

// sealForBrowser seals a request so that it opens only in this browser, which gets a cookie for it.
func (s *Server) sealForBrowser(w http.ResponseWriter, r *http.Request, purpose string, asked request) (string, error) {
	secret := rand.Text()
	sealed, err := s.Sealer.Seal(r.Context(), s.purpose(purpose, secret), browserLifetime, asked)
	if err == nil {
		http.SetCookie(w, s.cookie(sealed, secret, int(browserLifetime.Seconds())))
	}
	return sealed, err
}

func (s *Server) openInBrowser(r *http.Request, purpose, sealed string) (request, error) {
	var asked request
	err := seal.ErrInvalid
	if cookie, absent := r.Cookie(s.cookieName(sealed)); absent == nil {
		err = s.Sealer.Open(r.Context(), s.purpose(purpose, cookie.Value), sealed, &asked)
	}
	if errors.Is(err, seal.ErrExpired) {
		return asked, refuse(invalidRequest, "This sign-in has expired. Go back to your app and connect again.")
	}
	return asked, orRefuse(err, invalidRequest, "This sign-in is over, or was not started in this browser. "+
		"Go back to your app and connect again, in one browser that accepts cookies. If someone sent you this link, close the page.")
}

// cookieName differs for each sealed value, so that sign-ins in several tabs leave each other alone.
func (s *Server) cookieName(sealed string) string {
	name := "gmail-mcp-" + fingerprint(sealed)
	if s.secure() {
		return "__Host-" + name
	}
	return name
}

// cookie is SameSite=Lax, since it must come along on the way back from Google.
func (s *Server) cookie(sealed, secret string, seconds int) *http.Cookie {
	return &http.Cookie{
		Name: s.cookieName(sealed), Value: secret, Path: "/", MaxAge: seconds,
		Secure: s.secure(), HttpOnly: true, SameSite: http.SameSiteLaxMode,
	}
}

// secure is false only on loopback, where not every browser keeps a Secure cookie.
func (s *Server) secure() bool { return strings.HasPrefix(s.Config.PublicURL, "https:") }
