package elements

import "testing"

func TestFormattedNumbers(t *testing.T) {
	for _, c := range []struct {
		shown, number string
		want          bool
	}{
		{"$1,200", "1200", true}, {"1.200,50 €", "1200.5", true}, {"1\u202f200", "1200", true}, {"-$5.00", "-5", true},
		{"12%", "12", true}, {"1'234'567", "1234567", true},
		{"$12.00", "1200", false}, {"$5", "-5", false}, {"1234", "01234", false}, {"01234", "1234", false}, {"1,20,0", "1200", false},
		{"1200x", "1200", false}, {"120", "1200", false}, {"", "0", false}, {"1,200", "1,200.0", false},
		{"4111 1111 1111 1111 1112", "41111111111111111111", false}, {"41,111,111,111,111,111,112", "41111111111111111111", false},
	} {
		if got := isFormattedNumber(c.shown, c.number); got != c.want {
			t.Errorf("isFormattedNumber(%q, %q) = %v", c.shown, c.number, got)
		}
	}
}
