package reference

// groupDocs describes each group of builtins, by its heading.
var groupDocs = map[string]string{
	"Apps": "Start, attach to, switch between and close desktop apps and web pages.",
	"Locators": "A locator describes how to find elements. kasmstar searches again each time that you use it. " +
		"Wherever a call takes a target, you can pass a locator, or a string that stands for `by.name(string)`.",
	"Pointer":        "Mouse actions: click, hover, drag and scroll.",
	"Keys and forms": "Keyboard actions, and actions that fill in form controls.",
	"Ask":            "Queries that read elements and return values to the scenario.",
	"Assert":         "Assertions, and the conditions that they wait for.",
	"Structure":      "Declare tests, fixtures and hooks, and control steps, retries and clean-up.",
	"Record":         "Add screenshots, messages, concerns and bugs to the record of a run, or pause it.",
	"Inputs":         "Parameters, environment variables, secrets and test data.",
	"atspi":          "Drive a native app through the Linux accessibility API (AT-SPI) instead of the mouse and keyboard.",
	"xtest":          "Low-level mouse and keyboard input. These calls take no locator and wait for no element.",
	"desktop":        "Manage the windows on the desktop, and query the screen.",
	"vision":         "Read the screen from its pixels, with OCR or a vision model.",
	"Agent":          "Let an AI agent drive the app. The agent needs a model.",
	"web":            "Browser features: navigation, tabs, the clock, JavaScript, dialogs, uploads, downloads, network mocks and cookies.",
	"cdp":            "Direct access to the Chrome DevTools Protocol.",
	"Outside the UI": "Run shell commands, read and write files, and send HTTP requests.",
	"clipboard":      "Read and set the text on the clipboard.",
	"People":         "Manual steps, in which the scenario waits for a person.",
}
