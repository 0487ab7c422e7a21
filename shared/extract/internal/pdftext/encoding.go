package pdftext

import (
	"bytes"
	"html"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// simpleEncoding returns the character of each code of a one-byte font, for where the font
// has no Unicode map.
func simpleEncoding(dict value) (table [256]string) {
	encoding, descriptor := dict.key("Encoding"), dict.key("FontDescriptor")
	baseName := encoding.name() + encoding.key("BaseEncoding").name()
	base := charmap.Windows1252
	if baseName == "MacRomanEncoding" {
		base = charmap.Macintosh
	}
	// A subset that numbers its glyphs from 1 follows no encoding, so its codes mean nothing.
	arbitrary := baseName == "" && descriptor.key("FontFile2").exists() && dict.key("FirstChar").float() < ' '
	for code := ' '; code <= 0xFF && !arbitrary; code++ {
		table[code] = string(base.DecodeByte(byte(code)))
	}
	overlay := func(first int, characters string) {
		for i, r := range []rune(characters) {
			table[first+i] = string(r)
		}
	}

	switch fontName := dict.key("BaseFont").name(); {
	case fontName == "Symbol" || strings.HasSuffix(fontName, "+Symbol"):
		overlay('A', "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ")
		overlay('a', "αβχδεφγηιϕκλμνοπθρστυϖωξψζ")
		overlay(0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…")
	case strings.HasSuffix(fontName, "ZapfDingbats"):
		overlay('!', strings.Repeat("•", 0xFF-'!'))
		overlay('3', "✓✔✕✖✗✘")
	case baseName != "":
	case descriptor.key("FontFile").isStream() && !dict.key("ToUnicode").exists():
		// A Type 1 program lists its own encoding in clear text, as "dup 12 /fi put".
		clearText, _, _ := bytes.Cut(descriptor.key("FontFile").data(), []byte("eexec"))
		for operator, args := range commands(clearText) {
			if string(operator) == "put" && len(args) == 2 && args[1].kind == isName {
				table[byte(args.float(0))] = glyphText(args.name(1))
			}
		}
	case dict.key("Subtype").name() == "Type1": // Adobe's standard encoding
		overlay(0xA1, "¡¢£⁄¥ƒ§¤'“«‹›ﬁﬂ –†‡· ¶•‚„”»…‰ ¿")
		overlay(0xD0, "—")
		overlay(0xE1, "Æ ª    ŁØŒº     æ   ı  łøœß")
	}

	code := 0
	for _, entry := range encoding.key("Differences").items() {
		if entry.name() == "" {
			code = int(entry.float())
			continue
		}
		table[byte(code)] = glyphText(entry.name())
		code++
	}
	return table
}

// glyphText returns the text for a glyph name, such as "eacute", "uni20AC" or "f_f_i".
func glyphText(name string) string {
	name, _, _ = strings.Cut(name, ".") // a variant, such as "a.sc"
	if first, rest, ok := strings.Cut(name, "_"); ok {
		return glyphText(first) + glyphText(rest)
	}
	if text, ok := glyphNames()[name]; ok {
		return text
	}
	if len(name) <= 1 {
		return name
	}
	if digits := strings.TrimPrefix(name[1:], "ni"); name[0] == 'u' && len(digits) >= 4 {
		if code, err := strconv.ParseUint(digits, 16, 21); err == nil {
			return string(rune(code))
		}
	}
	if accent, ok := accentNames()[name[1:]]; ok {
		return norm.NFC.String(name[:1] + accent)
	}
	// Greek letters and most signs have the same names in HTML.
	if text := html.UnescapeString("&" + name + ";"); !strings.HasSuffix(text, ";") {
		return text
	}
	return ""
}

var accentNames = sync.OnceValue(func() map[string]string {
	return pairs("grave \u0300 acute \u0301 circumflex \u0302 tilde \u0303 macron \u0304 breve \u0306 dotaccent \u0307 " +
		"dieresis \u0308 ring \u030A hungarumlaut \u030B caron \u030C commaaccent \u0326 cedilla \u0327 ogonek \u0328")
})

var glyphNames = sync.OnceValue(func() map[string]string {
	names := pairs(`zero 0 one 1 two 2 three 3 four 4 five 5 six 6 seven 7 eight 8 nine 9
		exclam ! quotedbl " numbersign # percent % ampersand & quotesingle ' parenleft ( parenright )
		asterisk * hyphen - slash / semicolon ; less < equal = greater > question ? at @ bracketleft [
		backslash \ bracketright ] asciicircum ^ underscore _ braceleft { bar | braceright } asciitilde ~
		quoteleft ‘ quoteright ’ quotedblleft “ quotedblright ” quotesinglbase ‚ quotedblbase „
		guillemotleft « guillemotright » guilsinglleft ‹ guilsinglright › endash – emdash — ellipsis …
		exclamdown ¡ questiondown ¿ sterling £ Euro € currency ¤ florin ƒ section § paragraph ¶
		copyright © registered ® trademark ™ degree ° plusminus ± multiply × fraction ⁄ perthousand ‰
		periodcentered · daggerdbl ‡ brokenbar ¦ logicalnot ¬ ordfeminine ª ordmasculine º
		onequarter ¼ onehalf ½ threequarters ¾ onesuperior ¹ twosuperior ² threesuperior ³
		lessequal ≤ greaterequal ≥ notequal ≠ approxequal ≈ infinity ∞ radical √ summation ∑ product ∏
		partialdiff ∂ element ∈ similar ∼ asteriskmath ∗ arrowleft ← arrowright → sfthyphen -
		dieresis ¨ macron ¯ circumflex ˆ dotaccent ˙ hungarumlaut ˝ ogonek ˛ ring ˚
		germandbls ß ae æ AE Æ oe œ OE Œ lslash ł Lslash Ł dotlessi ı Eth Ð Thorn Þ dcroat đ Dcroat Đ
		fi fi fl fl ff ff ffi ffi ffl ffl`)
	names["space"], names["nbspace"] = " ", " "
	for i, letter := range []rune("АБВГДЕЁЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯ") {
		names["afii"+strconv.Itoa(10017+i)] = string(letter)
		names["afii"+strconv.Itoa(10065+i)] = strings.ToLower(string(letter))
	}
	return names
})

func pairs(list string) map[string]string {
	table := map[string]string{}
	for words := strings.Fields(list); len(words) >= 2; words = words[2:] {
		table[words[0]] = words[1]
	}
	return table
}
