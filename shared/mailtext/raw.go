package mailtext

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"strconv"
	"strings"

	"github.com/emersion/go-message"
	"github.com/emersion/go-message/textproto"
	"google.golang.org/api/gmail/v1"
)

// FromRaw parses raw MIME into the tree that Gmail's format=full gives: text in
// UTF-8, headers decoded, and all data inline.
func FromRaw(raw []byte) (*gmail.MessagePart, error) {
	var count partCount
	return count.readMessage(raw, "", 1)
}

func (c *partCount) readMessage(raw []byte, id string, depth int) (*gmail.MessagePart, error) {
	body := bufio.NewReader(bytes.NewReader(raw))
	header, err := textproto.ReadHeader(body)
	if err != nil {
		return nil, errors.New("the message has no readable headers")
	}
	return c.readPart(header, body, id, depth)
}

func (c *partCount) readPart(header textproto.Header, body io.Reader, id string, depth int) (*gmail.MessagePart, error) {
	if err := c.add(depth); err != nil {
		return nil, err
	}
	part := &gmail.MessagePart{PartId: id, MimeType: cmp.Or(firstToken(header.Get("Content-Type")), "text/plain"), Body: &gmail.MessagePartBody{}}
	words := mime.WordDecoder{CharsetReader: func(charset string, r io.Reader) (io.Reader, error) {
		data, err := io.ReadAll(r)
		return bytes.NewReader(toUTF8(data, charset)), err
	}}
	for fields := header.Fields(); fields.Next(); {
		value, err := words.DecodeHeader(fields.Value())
		if err != nil {
			value = fields.Value()
		}
		part.Headers = append(part.Headers, &gmail.MessagePartHeader{Name: fields.Key(), Value: value})
	}
	part.Filename = cmp.Or(parameter(part, "Content-Disposition", "filename"), parameter(part, "Content-Type", "name"))
	childID := func() string { return strings.TrimPrefix(id+"."+strconv.Itoa(len(part.Parts)), ".") }
	if isMultipart(part.MimeType) {
		reader := textproto.NewMultipartReader(body, parameter(part, "Content-Type", "boundary"))
		for next, end := reader.NextPart(); end == nil; next, end = reader.NextPart() {
			child, err := c.readPart(next.Header, next, childID(), depth+1)
			if err != nil {
				return nil, err
			}
			part.Parts = append(part.Parts, child)
		}
		return part, nil
	}
	var encoding message.Header
	encoding.Set("Content-Transfer-Encoding", header.Get("Content-Transfer-Encoding"))
	entity, _ := message.New(encoding, body)
	data, _ := io.ReadAll(entity.Body)
	part.Body.Size = int64(len(data))
	if strings.HasPrefix(part.MimeType, "text/") && !isUTF8(data) {
		data = toUTF8(data, parameter(part, "Content-Type", "charset"))
	}
	part.Body.Data = base64.URLEncoding.EncodeToString(data)
	if part.MimeType == "message/rfc822" {
		child, err := c.readMessage(data, childID(), depth+1)
		if err != nil {
			return nil, err
		}
		part.Parts = append(part.Parts, child)
	}
	return part, nil
}
