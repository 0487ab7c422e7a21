package numfmt

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

func TestNumber(t *testing.T) {
	const accounting = `_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`
	for _, c := range []struct{ code, stored, want string }{
		{"General", "8595602512225", "8595602512225"},
		{"General", "1.1000000000000001", "1.1"},
		{"General", "-1E-12", "-1E-12"},
		{`General" kg"`, "-2.5", "-2.5 kg"},
		{"0.00", "1.005", "1.01"},
		{"0.00", "-0.001", "0.00"},
		{"0.0#", "2", "2.0"},
		{"#,##0", "1234567.5", "1,234,568"},
		{`0.0,,"M"`, "1234567", "1.2M"},
		{"0.0%", "0.125", "12.5%"},
		{`0"%"`, "12", "12%"},
		{"00000", "1067", "01067"},
		{"(000) 000-0000", "2125550100", "(212) 555-0100"},
		{`#,##0.00\ [$€-407]`, "-412.5", "-412.50 €"},
		{`[$£-809]#,##0;\-[$£-809]#,##0`, "-5", "-£5"},
		{accounting, "-1234.5", "$(1,234.50)"},
		{accounting, "0", "$-"},
		{`0 "CR";0 "DR"`, "-5", "5 DR"},
		{"0.00;[Red]0.00", "-5", "-5.00"},
		{`[>=1000]0.0,"k";0`, "46082", "46.1k"},
		{`[>=1000]0.0,"k";0`, "-5", "-5"},
		{"0.00E+00", "0.000256", "2.56E-04"},
		{"0.00E+00", "99999", "1.00E+05"},
		{"##0.0E+0", "46082", "46.1E+3"},
		{"# ?/?", "1.75", "1 3/4"},
		{"?/8", "0.25", "2/8"},
		{"@", "12", "12"},
		{";;;", "12", ""},
		{"0.00", "#DIV/0!", "#DIV/0!"},
		{BuiltIn(14), "46082", "2026-03-01"},
		{BuiltIn(14), "1", "1900-01-01"},
		{BuiltIn(14), "-1", "-1"},
		{"DD/MM/YYYY hh:mm", "46082.75", "01/03/2026 18:00"},
		{"[$-F800]dddd, mmmm d, yyyy", "46082", "Sunday, March 1, 2026"},
		{`yyyy"年"m"月"d"日"`, "46082", "2026年3月1日"},
		{"h:mm AM/PM", "0.0049", "12:07 AM"},
		{"hh:mm", "0.35416666666666663", "08:30"},
		{"[h]:mm", "1.5", "36:00"},
		{"mm:ss.0", "0.256", "08:38.4"},
	} {
		if got := Parse(c.code).Number(c.stored, false); got != c.want {
			t.Errorf("%s with %s = %q, want %q", c.stored, c.code, got, c.want)
		}
	}
}

func TestRoundingAgreesWithExactArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		exact := big.NewRat(rapid.Int64Range(0, 1e14).Draw(t, "units"), 100_000)
		if got, want := Parse("0.00").Number(exact.FloatString(5), false), exact.FloatString(2); got != want {
			t.Fatalf("%s shows as %s, want %s", exact.FloatString(5), got, want)
		}
	})
}

func FuzzFormat(f *testing.F) {
	f.Add(`[>1]#,##0.0#,"k"_);# ?/?;0.0E+0;@`, "1234.5")
	f.Add(`[h]:mm:ss.00 AM/PM;\d*`, "-0.5")
	f.Fuzz(func(t *testing.T, code, stored string) {
		format := Parse(code)
		format.Number(stored, true)
		if got := format.Number("n/a", false); got != "n/a" {
			t.Errorf("text became %q", got)
		}
		format.Text(stored)
	})
}
