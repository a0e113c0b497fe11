package main

import (
	"errors"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"kasmstar/backends/fault"
	"kasmstar/engine/config"
	"kasmstar/engine/run"
)

// settingKeys maps a flag to the setting that it overrides. These flags are read as text,
// so that only the settings parser validates their values.
var settingKeys = map[string]string{
	"desktop": "runner.desktop", "screen": "runner.screen", "cdp": "runner.cdp", "jobs": "runner.jobs", "retries": "runner.retries",
	"strict": "runner.strict", "timeout": "timing.scenario", "video": "evidence.video", "live": "transport.live",
	"pace": "timing.pace", "browser": "runner.browser", "display": "runner.display",
}

func configFlag() cli.Flag {
	return &cli.StringFlag{Name: "config", Usage: "read the settings from `FILE` instead of the nearest " + config.FileName}
}

func paramFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "param", Usage: "set a parameter that scenarios read with param(), as `NAME=VALUE`", KeepSpace: true}
}

// sessionFlags are for every command that runs a person's statements on apps.
func sessionFlags() []cli.Flag { return append(desktopFlags(), paramFlag()) }

// desktopFlags are for every command that opens apps.
func desktopFlags() []cli.Flag {
	return []cli.Flag{
		configFlag(),
		&cli.StringFlag{Name: "desktop", Usage: "run apps on this `KIND` of desktop: auto, private or attach", DefaultText: "auto"},
		&cli.StringFlag{Name: "display", Usage: "use this display `SYSTEM` for a private desktop: x11 or wayland", DefaultText: "x11"},
		&cli.StringFlag{Name: "screen", Usage: "set the size of a private desktop or a headless page to `WxH` pixels"},
		&cli.StringFlag{Name: "browser", Usage: "open pages in this browser `PROGRAM`, a Chromium or a Firefox", DefaultText: "chromium"},
		&cli.StringFlag{Name: "cdp", Usage: "attach to the running browser with this DevTools `URL`"},
	}
}

// loadSettings reads the operator file, the environment and whichever flags the
// command has. With an error it also returns everything that could be read.
// paths are the scenarios' files and folders.
func loadSettings(c *cli.Context, paths ...string) (config.Loaded, run.Options, error) {
	flags := map[string]string{}
	for flag, key := range settingKeys {
		if c.IsSet(flag) {
			flags[key] = c.String(flag)
		}
	}
	loaded, err := config.Load(config.Sources{File: c.String("config"), Environ: os.Environ(), Paths: paths, Flags: flags})
	if c.String("out") != "" {
		loaded.Out = c.String("out")
	}
	options := run.OptionsFor(loaded, buildVersion())
	options.Env, options.Build, options.BuildURL = c.String("env"), c.String("build"), c.String("build-url")
	options.Settings.UpdateImages = c.Bool("update-images")
	options.Settings.Params = map[string]string{}
	for _, param := range c.StringSlice("param") {
		name, value, paired := strings.Cut(param, "=")
		if !paired || name == "" {
			err = errors.Join(err, errors.New("--param takes NAME=VALUE"))
		}
		options.Settings.Params[name] = value
	}
	return loaded, options, configError(err)
}

// configError marks an error as a configuration error. It returns nil for nil.
func configError(err error) error {
	if err == nil {
		return nil
	}
	return &fault.Error{Kind: fault.Scenario, Code: "configuration", Err: err}
}

// operatorSettings loads the settings for a command that runs no scenario.
func operatorSettings(c *cli.Context) (config.Config, error) {
	loaded, err := config.Load(config.Sources{File: c.String("config"), Environ: os.Environ()})
	printNotes(c.App.ErrWriter, loaded.Notes...)
	return loaded.Config, err
}
