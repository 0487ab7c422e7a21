package emulator

import (
	"cmp"
	"html"
	"net/mail"
	"slices"
	"strconv"
	"strings"
)

// letter turns a tool's mail arguments into a Mail from the account.
func (a *Account) letter(in *mcpArguments) (Mail, error) {
	for _, address := range slices.Concat(in.To, in.Cc, in.Bcc) {
		if parsed, err := mail.ParseAddress(address); err != nil || parsed.Address != address {
			return Mail{}, invalidArgument("Invalid email address: " + address)
		}
	}
	m := Mail{
		From: headerValue(a.stamps(a.server.Now()), "From"), Date: a.server.Now(),
		To: strings.Join(in.To, ", "), Cc: strings.Join(in.Cc, ", "), Bcc: strings.Join(in.Bcc, ", "),
		Subject: in.Subject, Text: cmp.Or(in.Body, in.ForwardText), HTML: in.HTMLBody,
	}
	total := 0
	for i, upload := range in.Attachments {
		file := File{Name: upload.Filename, Type: cmp.Or(upload.MimeType, "application/octet-stream"), Data: upload.Content}
		if total += len(file.Data); len(file.Data) == 0 || total > 25<<20 || strings.ContainsAny(file.Type, "\r\n") {
			return Mail{}, invalidArgument("Attachments need content, of at most 25 MB in all")
		}
		if upload.Inline {
			file.ContentID = "att" + strconv.Itoa(i)
			m.Inline = append(m.Inline, file)
		} else {
			m.Files = append(m.Files, file)
		}
	}
	if signature := a.defaultSender().Signature; in.IncludeSignature && signature != "" {
		m.append("-- \n"+htmlText(signature), signature)
	}
	return m, nil
}

// append adds a paragraph to whichever bodies the mail has.
func (m *Mail) append(text, markup string) {
	if m.Text != "" || m.HTML == "" {
		m.Text += "\n\n" + text
	}
	if m.HTML != "" {
		m.HTML += "<br>" + markup
	}
}

// answer makes the mail a reply to a message, whose text it quotes.
func (a *Account) answer(m *Mail, parent *stored, all bool) {
	m.Parent = parent.snapshot()
	text := strings.TrimSpace(strings.ReplaceAll(parent.root.readable(), "\r\n", "\n"))
	intro := "On " + parent.date.UTC().Format("Mon, Jan 2, 2006 at 3:04 PM") + " " + parent.root.header("From") + " wrote:"
	m.append(intro+"\n> "+strings.ReplaceAll(text, "\n", "\n> "),
		`<div class="gmail_quote">`+html.EscapeString(intro)+"<blockquote>"+html.EscapeString(text)+"</blockquote></div>")

	joined := func(fields ...string) string {
		var list []string
		for _, field := range fields {
			list = append(list, parent.root.addresses(field, nil)...)
		}
		return strings.Join(slices.DeleteFunc(list, func(address string) bool { return a.alias(address) != nil }), ", ")
	}
	author := cmp.Or(joined("Reply-To"), joined("From"))
	m.To = cmp.Or(m.To, author, joined("To"))
	if all && author != "" {
		m.Cc = cmp.Or(m.Cc, joined("To", "Cc"))
	} else if all {
		m.Cc = cmp.Or(m.Cc, joined("Cc"))
	}
}

// compose builds the mail of a call, as a reply if it names a message.
func (a *Account) compose(in *mcpArguments, parentID string) (outgoing, error) {
	m, err := a.letter(in)
	if err != nil || parentID == "" {
		return outgoing{Raw: m.MIME()}, err
	}
	parent, err := a.received(parentID)
	if err != nil {
		return outgoing{}, err
	}
	a.answer(&m, parent, in.ReplyAll)
	return outgoing{Raw: m.MIME(), ThreadID: parent.thread.id}, nil
}

func (a *Account) mcpSaved(message outgoing, old *stored) (any, error) {
	m, err := a.saveDraft(message, old)
	if err != nil {
		return nil, err
	}
	return object{"id": m.draftID, "messageId": m.id, "threadId": m.thread.id, "viewUrl": a.messageURL(m)}, nil
}

func (a *Account) mcpCreateDraft(in *mcpArguments) (any, error) {
	message, err := a.compose(in, in.ReplyToMessageID)
	if err != nil {
		return nil, err
	}
	return a.mcpSaved(message, nil)
}

// mcpUpdateDraft loses what Google's does: the attachments and the thread.
func (a *Account) mcpUpdateDraft(in *mcpArguments) (any, error) {
	old, err := a.draft(in.DraftID)
	if err != nil {
		return nil, err
	}
	m, err := a.letter(in)
	if err != nil {
		return nil, err
	}
	kept := old.root.header
	m.To, m.Cc, m.Bcc, m.Subject = cmp.Or(m.To, kept("To")), cmp.Or(m.Cc, kept("Cc")), cmp.Or(m.Bcc, kept("Bcc")), cmp.Or(m.Subject, kept("Subject"))
	if m.Text+m.HTML == "" {
		m.Text, m.HTML = old.root.body("text/plain"), old.root.body("text/html")
	}
	return a.mcpSaved(outgoing{Raw: m.MIME()}, old)
}

func (a *Account) mcpSent(message outgoing, draft *stored, originalID string) (any, error) {
	m, err := a.send(message, draft)
	if err != nil {
		return nil, err
	}
	out := object{"id": m.id, "threadId": m.thread.id, "viewUrl": a.messageURL(m), "originalMessageId": originalID}
	if draft != nil {
		out["labelIds"] = m.labels
	}
	return sparse(out), nil
}

func (a *Account) mcpSend(in *mcpArguments) (any, error) {
	if in.DraftID != "" {
		draft, err := a.draft(in.DraftID)
		if err != nil {
			return nil, err
		}
		return a.mcpSent(outgoing{}, draft, "")
	}
	if len(in.To)+len(in.Cc)+len(in.Bcc) == 0 {
		return nil, invalidArgument("Recipient address required")
	}
	parentID := in.ReplyToMessageID
	if parentID == "" && in.ReplyThreadID != "" {
		t, err := lookup(a.threads, in.ReplyThreadID)
		if err != nil {
			return nil, err
		}
		parentID = t.id
		for _, m := range t.shown() {
			parentID = m.id
		}
	}
	message, err := a.compose(in, parentID)
	if err != nil {
		return nil, err
	}
	return a.mcpSent(message, nil, "")
}

func (a *Account) mcpReply(in *mcpArguments) (any, error) {
	if in.Body+in.HTMLBody == "" {
		return nil, invalidArgument("body or htmlBody is required")
	}
	message, err := a.compose(in, in.MessageID)
	if err != nil {
		return nil, err
	}
	return a.mcpSent(message, nil, "")
}

func (a *Account) mcpForward(in *mcpArguments) (any, error) {
	original, err := a.received(in.MessageID)
	if err != nil {
		return nil, err
	}
	m, err := a.letter(in)
	if err != nil {
		return nil, err
	}
	m.Parent, m.Subject = original.snapshot(), prefixed("Fwd: ", original.root.header("Subject"))
	m.Files = append(original.root.files(), m.Files...)
	text := "---------- Forwarded message ---------\nFrom: " + original.root.header("From") + "\n\n" + original.root.readable()
	m.append(text, "<pre>"+html.EscapeString(text)+"</pre>")
	return a.mcpSent(outgoing{Raw: m.MIME(), ThreadID: original.thread.id}, nil, original.id)
}
