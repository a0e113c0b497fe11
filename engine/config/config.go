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
	Desktop        string   `json:"desktop" default:"auto" oneof:"auto private attach" doc:"Which desktop native apps run on."`
	Display        string   `json:"display" default:"x11" oneof:"x11 wayland" doc:"The display system of a private desktop."`
	Screen         string   `json:"screen" form:"size" doc:"The size of a private desktop or a headless page, as WxH with each side from 100 to 8192. Unset, a desktop is 1600x1200 and a page 1280x720."`
	Jobs           int      `json:"jobs" default:"1" min:"1" doc:"How many scenarios run at once."`
	Retries        int      `json:"retries" min:"0" doc:"How often a failed scenario is run again."`
	MaxSteps       int      `json:"max_steps" min:"0" doc:"The most rows a scenario may write; 0 is no limit."`
	MemoryMB       int      `json:"memory_mb" default:"2048" min:"64" doc:"The most memory that a scenario's own process may use, in MiB."`
	Strict         bool     `json:"strict" doc:"Allow no concern."`
	Warnings       string   `json:"warnings" default:"report" oneof:"report concern" doc:"Whether a warning is also a concern."`
	IgnoreWarnings []string `json:"ignore_warnings" form:"warning" doc:"The codes of the warnings that are not given."`
	CDP            string   `json:"cdp" doc:"The DevTools address of a running browser to attach to."`
	NoSandbox      bool     `json:"no_sandbox" doc:"Start the browser without its sandbox, as some containers need."`
	Browser        string   `json:"browser" form:"program" doc:"The browser's program: a Chromium or a Firefox. Unset, Chromium or Chrome is looked for on PATH."`
	ReuseBrowser   bool     `json:"reuse_browser" default:"true" doc:"Keep headless browsers between scenarios, and give each scenario a new browser context."`
	Xvfb           string   `json:"xvfb" form:"program" default:"Xvfb" doc:"The X server of a private X11 desktop."`
	WindowManager  string   `json:"window_manager" form:"program" doc:"The window manager of a private X11 desktop. Unset, the first known one on PATH."`
	Sway           string   `json:"sway" form:"program" default:"sway" doc:"The compositor of a private Wayland desktop."`
	HomeTemplate   string   `json:"home_template" form:"folder" doc:"A folder that is copied into the home folder of each private desktop."`
	Tesseract      string   `json:"tesseract" form:"program" default:"tesseract" doc:"The OCR program."`
	OCRLanguage    string   `json:"ocr_language" default:"eng" doc:"The languages that OCR reads, as tesseract names them, such as eng+deu."`
	FFmpeg         string   `json:"ffmpeg" form:"program" default:"ffmpeg" doc:"The program that encodes video."`
}

// Ignores reports whether a warning is silenced for the whole project.
func (r Runner) Ignores(code report.WarningCode) bool {
	return slices.Contains(r.IgnoreWarnings, string(code))
}

// Timing holds the time limits.
type Timing struct {
	Wait     time.Duration `json:"wait" default:"5s" doc:"How long a step waits, unless it has timeout=."`
	Launch   time.Duration `json:"launch" default:"30s" min:"1ms" doc:"How long launch, attach and browse wait."`
	Scenario time.Duration `json:"scenario" default:"10m" min:"1ms" doc:"How long a scenario may run."`
	Boot     time.Duration `json:"boot" default:"30s" min:"1ms" doc:"How long to wait for a desktop to come up."`
	Hang     time.Duration `json:"hang" default:"5s" min:"1ms" doc:"How long an app may stay silent before it counts as hung, when the step's own time is up."`
	Freeze   time.Duration `json:"freeze" default:"15s" min:"1ms" doc:"How long an app may stay silent even in a longer wait or sleep. Raise it for an app that blocks on long jobs."`
	Grace    time.Duration `json:"grace" default:"200ms" doc:"How long the apps are watched after a scenario's last action."`
	Pace     time.Duration `json:"pace" default:"0s" doc:"How long to pause after each action, to watch a run or to confirm a race."`
	Command  time.Duration `json:"command" default:"60s" min:"1ms" doc:"How long shell.run and an HTTP request may take, unless they have timeout=."`
	Human    time.Duration `json:"human" default:"5m" doc:"How long human.ask and an escalation wait for a person."`
}

// Evidence says what a run's output keeps.
type Evidence struct {
	Screenshots    string `json:"screenshots" default:"key" oneof:"key steps" doc:"With key, after launch, on screenshot() and at a failure; with steps, after every action too, and a failure's snapshots have no time budget."`
	JPEGQuality    int    `json:"jpeg_quality" default:"85" min:"1" max:"100" doc:"The quality of screenshots."`
	LogTailLines   int    `json:"log_tail_lines" default:"200" min:"0" doc:"How many lines of each log are kept."`
	ReportLogLines int    `json:"report_log_lines" default:"40" min:"0" doc:"How many lines of each log report.md shows."`
	Video          bool   `json:"video" doc:"Record video.mp4."`
	Source         bool   `json:"source" default:"true" doc:"Keep a copy of the scenario's file, from which report.html quotes."`
}

// Transport says how a run can be reached and what it may reach.
type Transport struct {
	BindAddr               string   `json:"bind_addr" default:"127.0.0.1" doc:"The host that a listener binds to when its address gives only a port."`
	Live                   string   `json:"live" doc:"The address of the live view: a port, or host:port. Unset, there is none."`
	Token                  string   `json:"token" secret:"true" doc:"The token that listeners ask for. It is needed on any address but loopback."`
	ObserveTokenRequired   bool     `json:"observe_token_required" doc:"Ask for the token on loopback too."`
	ObserveInput           bool     `json:"observe_input" doc:"Accept chat, attachments, stop and resume from the live page."`
	MCPLocalhostProtection bool     `json:"mcp_localhost_protection" default:"true" doc:"Refuse requests to a loopback listener whose Host is not local."`
	CDPAllowRemote         bool     `json:"cdp_allow_remote" doc:"Allow a DevTools address that is not on this machine."`
	ConfigStrict           bool     `json:"config_strict" doc:"Make an unknown key an error instead of a note."`
	RedactEnvNames         []string `json:"redact_env_names" form:"variable" doc:"More variables whose values are secrets."`
}

// ListenPolicy returns the access policy for a listener.
func (t Transport) ListenPolicy() listen.Policy {
	return listen.Policy{BindHost: t.BindAddr, Token: t.Token, TokenOnLoopback: t.ObserveTokenRequired, AnyHost: !t.MCPLocalhostProtection}
}
