package numfmt

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// significant spells a value with the 15 digits that spreadsheets keep, which hides the
// noise of binary fractions: 0.1+0.2 is 0.3, and 1.005 rounds up.
func significant(value float64) string {
	return strconv.FormatFloat(value, 'e', 14, 64)
}

// plain is the General format.
func plain(value float64) string {
	if value == 0 {
		return "0"
	}
	if rounded, err := strconv.ParseFloat(significant(value), 64); err == nil {
		value = rounded
	}
	if size := math.Abs(value); size < 1e-9 || size >= 1e21 {
		return strconv.FormatFloat(value, 'E', -1, 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// rounded returns the digits before and after the point, rounding halves away from zero.
func rounded(value float64, decimals int) (whole, fraction string) {
	mantissa, power, _ := strings.Cut(significant(value), "e")
	order, _ := strconv.Atoi(power)
	digits := strings.Replace(mantissa, ".", "", 1)
	switch kept := order + 1 + decimals; {
	case kept < 0:
		digits = ""
	case kept < len(digits):
		withNext, _ := strconv.ParseInt(digits[:kept+1], 10, 64)
		digits = strconv.FormatInt((withNext+5)/10, 10)
	default:
		digits += strings.Repeat("0", kept-len(digits))
	}
	digits = strings.Repeat("0", max(decimals-len(digits), 0)) + digits
	point := len(digits) - decimals
	return strings.TrimLeft(digits[:point], "0"), digits[point:]
}

func isDigit(t token) bool { return t.kind == digit }

func countDigits(tokens []token) int {
	count := 0
	for _, t := range tokens {
		if isDigit(t) {
			count++
		}
	}
	return count
}

// number displays a value that is not negative.
func (s section) number(value float64) string {
	if at := slices.IndexFunc(s.tokens, func(t token) bool { return t.kind == exponent }); at >= 0 {
		return scientific(value, s.tokens[:at], s.tokens[at+1:])
	}
	if at := slices.Index(s.tokens, token{symbol, "/"}); at > 0 && isDigit(s.tokens[at-1]) && at < len(s.tokens)-1 && s.tokens[at-1].text != "0" {
		return fraction(value, s.tokens[:at], s.tokens[at+1:])
	}
	return decimal(value, s.tokens)
}

func decimal(value float64, tokens []token) string {
	point := slices.Index(tokens, token{symbol, "."})
	if point < 0 {
		point = len(tokens)
	}
	grouped := false
	for i, t := range tokens {
		switch {
		case t == token{symbol, "%"}:
			value *= 100
		case t != token{symbol, ","} || countDigits(tokens[:i]) == 0:
		case i < point && countDigits(tokens[i:point]) > 0:
			grouped = true
		default:
			value /= 1000 // a comma after the digits shows thousands
		}
	}
	whole, decimals := rounded(value, countDigits(tokens[point:]))
	return placeWhole(whole, tokens[:point], grouped) + placeDecimals(decimals, tokens[point:])
}

// placeWhole fills the placeholders from the right; the first takes all the digits that are left.
func placeWhole(digits string, tokens []token, grouped bool) string {
	reversed := make([]string, 0, 32)
	placed := 0
	place := func(d string) {
		if grouped && placed > 0 && placed%3 == 0 {
			reversed = append(reversed, ",")
		}
		reversed = append(reversed, d)
		placed++
	}
	takeLast := func() {
		place(digits[len(digits)-1:])
		digits = digits[:len(digits)-1]
	}

	first := slices.IndexFunc(tokens, isDigit)
	for first < 0 && digits != "" {
		takeLast()
	}
	for i, t := range slices.Backward(tokens) {
		switch {
		case isDigit(t) && digits != "":
			takeLast()
			for i == first && digits != "" {
				takeLast()
			}
		case t == token{digit, "0"}:
			place("0")
		case !isDigit(t) && t != token{symbol, ","}:
			reversed = append(reversed, t.text)
		}
	}
	slices.Reverse(reversed)
	return strings.Join(reversed, "")
}

func placeDecimals(digits string, tokens []token) string {
	var out strings.Builder
	for _, t := range tokens {
		switch {
		case isDigit(t):
			if t.text == "0" || strings.Trim(digits, "0") != "" {
				out.WriteByte(digits[0])
			}
			digits = digits[1:]
		case t != token{symbol, ","}:
			out.WriteString(t.text)
		}
	}
	return out.String()
}

func scientific(value float64, mantissa, power []token) string {
	point := slices.Index(mantissa, token{symbol, "."})
	if point < 0 {
		point = len(mantissa)
	}
	step := max(countDigits(mantissa[:point]), 1) // ##0.0E+0 keeps to multiples of three
	_, spelled, _ := strings.Cut(strconv.FormatFloat(value, 'e', countDigits(mantissa)-1, 64), "e")
	order, _ := strconv.Atoi(spelled)
	order = int(math.Floor(float64(order)/float64(step))) * step
	sign := "E+"
	if order < 0 {
		sign = "E-"
	}
	return decimal(value/math.Pow10(order), mantissa) + sign + decimal(math.Abs(float64(order)), power)
}

// fraction displays formats such as "# ?/?" and "?/8".
func fraction(value float64, before, after []token) string {
	numeratorAt := len(before)
	for numeratorAt > 0 && isDigit(before[numeratorAt-1]) {
		numeratorAt--
	}
	var pattern string
	for len(after) > 0 && after[0].text != "" && strings.Trim(after[0].text, "0123456789#?") == "" {
		pattern, after = pattern+after[0].text, after[1:]
	}
	whole := 0.0
	if countDigits(before[:numeratorAt]) > 0 {
		whole, value = math.Modf(value)
	}

	denominator, _ := strconv.ParseFloat(pattern, 64)
	if denominator == 0 {
		denominator = 1
		miss := func(d float64) float64 { return math.Abs(value - math.Round(value*d)/d) }
		for d := 2.0; d < math.Pow10(min(len(pattern), 4)); d++ {
			if miss(d) < miss(denominator)-1e-12 {
				denominator = d
			}
		}
	}
	numerator := math.Round(value * denominator)
	suffix := section{tokens: after}.fill("")
	if math.Mod(numerator, denominator) == 0 {
		return plain(whole+numerator/denominator) + suffix
	}
	return fmt.Sprintf("%s%.0f/%.0f%s", decimal(whole, before[:numeratorAt]), numerator, denominator, suffix)
}
