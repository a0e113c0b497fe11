package decl

import "testing"

func TestSelectorWarning(t *testing.T) {
	for name, want := range map[string]string{
		"#error": `by.css("#error")`, ".alert.danger": `by.css(".alert.danger")`, "div.error > span": `by.css("div.error > span")`,
		"form .error": `by.css("form .error")`, "[role=alert]": `by.css("[role=alert]")`, "[data-error]": `by.css("[data-error]")`,
		"li.row:first-child": `by.css("li.row:first-child")`, "css=p": `by.css("p")`, `text="Failed"`: `by.text("Failed")`,
		"//div[@id='e']": `by.xpath("//div[@id='e']")`, "(//li)[1]": `by.xpath("(//li)[1]")`, "xpath=//p": `by.xpath("//p")`,
		"Error": "", "#42": "", "Order #abc": "", "[draft]": "", "table.csv": "", "form.docx": "", "...": "", "a b": "", "// TODO": "",
		"example.com": "", "x = 1": "", "$5.00": "",
	} {
		got := ""
		if warning := SelectorWarning(name); warning != nil {
			got = warning.Try
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
