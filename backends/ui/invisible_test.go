package ui

import (
	"math/rand/v2"
	"regexp"
	"testing"
)

func TestOnlyCharactersThatShowTellTextsApart(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"Ein\u00adstel\u00adlungen", "Einstellungen", true},
		{"\u202a+1 555\u202c \u200e", "+1 555", true},
		{"e\u200b\u0301", "é", true},
		{"Auf\u200clage\u200d", "Auflage", true},
		{"👩\u200d💻", "👩💻", false},
		{"می\u200cروم", "میروم", false},
		{"\u202eabc", "abc", false},
		{"❤\ufe0f", "❤", false},
	} {
		if Plain(c.a).Equals(c.b) != c.same || Plain(c.b).Equals(c.a) != c.same {
			t.Errorf("%+q and %+q: want equal = %t", c.a, c.b, c.same)
		}
	}
	for _, source := range []string{"^ab$", `^a\xadb$`} {
		if !(Pattern{Regexp: regexp.MustCompile(source)}).Equals("a\u00adb") {
			t.Errorf("%s does not match a text with a soft hyphen", source)
		}
	}
}

func TestDroppingInvisibleCharactersTwiceChangesNothing(t *testing.T) {
	alphabet := []rune("ab \u00ad\u200b\u200c\u200d\u200e\u0301…می👩💻中")
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		runes := make([]rune, 6)
		for i := range runes {
			runes[i] = alphabet[random.IntN(len(alphabet))]
		}
		if once := Normalize(string(runes)); Normalize(once) != once {
			t.Fatalf("%+q gives %+q, and then %+q", string(runes), once, Normalize(once))
		}
	}
}
