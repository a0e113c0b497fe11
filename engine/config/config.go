// Package config resolves the settings of a run. A flag overrides the environment, which overrides the operator file
// (kasmstar.yaml), which overrides the default.
//
// Each setting is declared once, as a struct field. Its json tag is its name. Its other tags, which Key lists, give its
// default, its allowed values and its line in the reference.
package config

import (
	"slices"
	"time"

	"kasmstar/report"
	"kasmstar/report/web/listen"
)

// Config is every setting, in the blocks of the operator file.
type Config struct {
	// File is the operator file's path, or "".
	File string `json:"config_file"`

	Runner          Runner          `json:"runner"`
	Timing          Timing          `json:"timing"`
	Web             Web             `json:"web"`
	Evidence        Evidence        `json:"evidence"`
	Baseline        Baseline        `json:"baseline"`
	Model           Model           `json:"model"`
	Sampling        Sampling        `json:"sampling"`
	MaxTokens       MaxTokens       `json:"max_tokens"`
	FunctionCalling FunctionCalling `json:"function_calling"`
	Context         Context         `json:"context"`
	Findings        Findings        `json:"findings"`
	Tools           Tools           `json:"tools"`
	Transport       Transport       `json:"transport"`
	TestRail        TestRail        `json:"testrail"`

	// Services are in the order of the file. They have no keys, so only the file sets them.
	Services []Service `json:"services"`
}

// Runner says where and how scenarios run.
type Runner struct {
	Desktop        string   `json:"desktop" default:"auto" oneof:"auto private attach" doc:"Where desktop apps run: on a private desktop, or attached to the one in DISPLAY. See [Commands](commands.md#flags-of-run) for auto."`
	Display        string   `json:"display" default:"x11" oneof:"x11 wayland" doc:"The display system of a private desktop."`
	Screen         string   `json:"screen" form:"size" doc:"The size of a private desktop or a headless page. Each side is from 100 to 8192 pixels. By default a desktop is 1600x1200 and a page is 1280x720."`
	Jobs           int      `json:"jobs" default:"1" min:"1" doc:"The number of scenarios that run in parallel."`
	Retries        int      `json:"retries" min:"0" doc:"The number of times that a failed scenario is retried."`
	MaxSteps       int      `json:"max_steps" min:"0" doc:"The maximum number of rows (recorded calls) in one scenario. 0 means no limit."`
	MemoryMB       int      `json:"memory_mb" default:"2048" min:"64" doc:"The memory limit of the process that runs a scenario's code, in MiB."`
	Strict         bool     `json:"strict" doc:"Fail a run that would otherwise be pass-with-concerns."`
	Warnings       string   `json:"warnings" default:"report" oneof:"report concern" doc:"With report, warnings are only reported. With concern, a warning also turns a pass into pass-with-concerns."`
	IgnoreWarnings []string `json:"ignore_warnings" form:"warning" doc:"The codes of the [warnings](warnings.md) to turn off."`
	CDP            string   `json:"cdp" doc:"The DevTools address of a running browser to attach to."`
	NoSandbox      bool     `json:"no_sandbox" doc:"Start the browser without its sandbox. Some containers need this."`
	Browser        string   `json:"browser" form:"program" doc:"The browser to start: a Chromium or a Firefox. By default kasmstar searches PATH for Chromium or Chrome."`
	ReuseBrowser   bool     `json:"reuse_browser" default:"true" doc:"Keep headless browsers running between scenarios. Each scenario still gets a new browser context."`
	Xvfb           string   `json:"xvfb" form:"program" default:"Xvfb" doc:"The X server for a private X11 desktop."`
	WindowManager  string   `json:"window_manager" form:"program" doc:"The window manager for a private X11 desktop. By default, the first supported one on PATH."`
	Sway           string   `json:"sway" form:"program" default:"sway" doc:"The compositor for a private Wayland desktop."`
	HomeTemplate   string   `json:"home_template" form:"folder" doc:"A folder whose content is copied into the home folder of each private desktop."`
	Tesseract      string   `json:"tesseract" form:"program" default:"tesseract" doc:"The OCR program."`
	OCRLanguage    string   `json:"ocr_language" default:"eng" doc:"The languages for OCR, by their tesseract names, such as eng+deu."`
	FFmpeg         string   `json:"ffmpeg" form:"program" default:"ffmpeg" doc:"The program that encodes video."`
}

// Ignores reports whether a warning is silenced for the whole project.
func (r Runner) Ignores(code report.WarningCode) bool {
	return slices.Contains(r.IgnoreWarnings, string(code))
}

// Timing holds the time limits.
type Timing struct {
	Wait     time.Duration `json:"wait" default:"5s" doc:"The default timeout of an action or an assertion. timeout= overrides it."`
	Launch   time.Duration `json:"launch" default:"30s" min:"1ms" doc:"The default timeout of launch, attach and browse."`
	Scenario time.Duration `json:"scenario" default:"10m" min:"1ms" doc:"The default timeout of a whole scenario."`
	Boot     time.Duration `json:"boot" default:"30s" min:"1ms" doc:"The timeout for starting a desktop."`
	Hang     time.Duration `json:"hang" default:"5s" min:"1ms" doc:"An app counts as hung when it has been unresponsive for this long and the step's own timeout has passed."`
	Freeze   time.Duration `json:"freeze" default:"15s" min:"1ms" doc:"An app counts as hung when it has been unresponsive for this long, even during a longer wait or sleep. Raise it for an app that blocks during long jobs."`
	Grace    time.Duration `json:"grace" default:"200ms" doc:"How long kasmstar watches the apps for a crash or a hang after a scenario's last action."`
	Pace     time.Duration `json:"pace" default:"0s" doc:"A pause after each action. Use it to watch a run, or to confirm a race condition."`
	Command  time.Duration `json:"command" default:"60s" min:"1ms" doc:"The default timeout of shell.run and of HTTP requests. timeout= overrides it."`
	Human    time.Duration `json:"human" default:"5m" doc:"How long human.ask, or an agent that asks for help, waits for a person to answer."`
}

// Evidence says what a run's output keeps.
type Evidence struct {
	Screenshots    string `json:"screenshots" default:"key" oneof:"key steps" doc:"When to take screenshots. With key: after a launch, on screenshot() and at a failure. With steps: also after every action, and the snapshots for a failure have no time budget."`
	JPEGQuality    int    `json:"jpeg_quality" default:"85" min:"1" max:"100" doc:"The JPEG quality of screenshots."`
	LogTailLines   int    `json:"log_tail_lines" default:"200" min:"0" doc:"The number of lines that are saved from the end of each log."`
	ReportLogLines int    `json:"report_log_lines" default:"40" min:"0" doc:"The number of lines of each log that report.md shows."`
	Video          bool   `json:"video" doc:"Record a video of each scenario, as video.mp4."`
	Source         bool   `json:"source" default:"true" doc:"Save a copy of the scenario's file, so that report.html can show its source lines."`
}

// Transport says how a run can be reached and what it may reach.
type Transport struct {
	BindAddr               string   `json:"bind_addr" default:"127.0.0.1" doc:"The host that kasmstar's servers listen on when an address has only a port."`
	Live                   string   `json:"live" doc:"The address of the live view: a port, or host:port. By default the live view is off."`
	Token                  string   `json:"token" secret:"true" doc:"The access token for kasmstar's servers. It is required on any address other than loopback."`
	ObserveTokenRequired   bool     `json:"observe_token_required" doc:"Require the token on a loopback address too."`
	ObserveInput           bool     `json:"observe_input" doc:"Let people use the live view to chat, attach files, and stop or resume the run."`
	MCPLocalhostProtection bool     `json:"mcp_localhost_protection" default:"true" doc:"On a loopback address, refuse requests whose Host header is not local."`
	CDPAllowRemote         bool     `json:"cdp_allow_remote" doc:"Allow a DevTools address on another machine."`
	ConfigStrict           bool     `json:"config_strict" doc:"Treat an unknown key in the settings as an error instead of a note."`
	RedactEnvNames         []string `json:"redact_env_names" form:"variable" doc:"The names of more environment variables whose values are redacted as secrets."`
}

// ListenPolicy returns the access policy for a listener.
func (t Transport) ListenPolicy() listen.Policy {
	return listen.Policy{BindHost: t.BindAddr, Token: t.Token, TokenOnLoopback: t.ObserveTokenRequired, AnyHost: !t.MCPLocalhostProtection}
}
