package fault

import (
	"errors"
	"fmt"
	"testing"
)

func TestAKindSurvivesWrappingAndIsNeverTheAppsByDefault(t *testing.T) {
	if wrapped := fmt.Errorf("clicking: %w", Down(Hung, "silent")); !Is(wrapped, AppDown) || Of(wrapped).Code != Hung {
		t.Errorf("got %+v", Of(wrapped))
	}
	if !Is(errors.New("broken pipe"), Environment) || Is(nil, Environment) {
		t.Error("an error with no kind is not the environment's")
	}
}

func TestDidYouMean(t *testing.T) {
	known := []string{"click", "click_menu", "timeout", "Submit", "press"}
	for word, want := range map[string]string{
		"clik": "click", "timout": "timeout", "Sumbit": "Submit", "submit": "Submit", "menu": "click_menu", "launch": "", "": "",
	} {
		if want != "" {
			want = fmt.Sprintf("; did you mean %q?", want)
		}
		if got := DidYouMean(word, known); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}
