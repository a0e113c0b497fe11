package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"kasmstar/engine/config"
	"kasmstar/engine/run"
	"kasmstar/engine/run/selection"
	"kasmstar/report"
	"kasmstar/report/console"
	"kasmstar/report/folder"
)

const maxRepeats = 100000

func runCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "run scenarios",
		ArgsUsage: "PATH...",
		Description: "A PATH is a .star file, a folder, or FILE::TEST for one test of a suite. A folder stands for every\n" +
			".star file below it, except those under lib/ or an output folder, and names that start with _ or a\n" +
			"dot.",
		Flags: slices.Concat([]cli.Flag{outFlag()}, sessionFlags(), selectionFlags(), []cli.Flag{
			timeoutFlag(),
			jobsFlag(),
			&cli.StringFlag{Name: "retries", Usage: "retry a failed scenario up to `N` times; a pass on a retry is pass-with-concerns"},
			&cli.IntFlag{Name: "repeat", Value: 1, Usage: "run each scenario `N` times"},
			boolFlag("fail-fast", "start no more scenarios once one has not passed"),
			boolFlag("last-failed", "run only the scenarios that did not pass in their last run in this output folder"),
			boolFlag("watch", "keep running until Ctrl-C, and rerun the affected scenarios when a file is saved"),
			boolFlag("pause-on-failure", "open the REPL when a scenario fails, while its apps are still open"),
			&cli.StringFlag{
				Name:  "pace",
				Usage: "slow the run down: pause for this `DURATION` after each action, to watch it or to confirm a race condition",
			},
			boolFlag("strict", "fail a run that would otherwise be pass-with-concerns"),
			boolFlag("video", "record a video of each scenario, as video.mp4"),
			boolFlag("update-images", "write or update the reference files of looks_like= and tree= assertions"),
			&cli.BoolFlag{
				Name: "quiet", Aliases: []string{"q"}, Usage: "print verdicts and failures, but no steps", DisableDefaultText: true,
			},
			junitFlag(),
			liveFlag(),
			&cli.StringFlag{Name: "store", Usage: "add each finished scenario to the store of past runs in `DIR`"},
			&cli.StringFlag{Name: "build", Usage: "label the results with the `NAME` of the build under test"},
			&cli.StringFlag{Name: "build-url", Usage: "label the results with the `URL` of the build under test"},
			&cli.StringFlag{Name: "env", Usage: "label the results with the `NAME` of the test environment", DefaultText: "linux"},
		}),
		Action: runScenarios,
	}
}

func timeoutFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "timeout", Usage: "stop a scenario after this `DURATION`, unless it sets its own timeout", DefaultText: "10m",
	}
}

func jobsFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "jobs", Aliases: []string{"j"}, Usage: "run `N` scenarios in parallel, each on a private desktop", DefaultText: "1",
	}
}

func runScenarios(c *cli.Context) error {
	paths, err := pathsToRun(c)
	if err != nil {
		return err
	}
	if c.Bool("watch") {
		return watchScenarios(c, paths)
	}
	return runOnce(c, paths, nil)
}

// runOnce makes one run. w is nil without --watch.
func runOnce(c *cli.Context, paths []string, w *watcher) error {
	loaded, options, configErr := loadSettings(c, paths...)
	sel, selectionErr := readSelection(c) // before the folder is cleared, as the durations may be there
	if sel.paths = paths; w != nil {
		options.Settings.Watch, options.KeptServices = true, &w.services
	}
	files := selection.Files(paths)
	// The store may keep the run waiting, and a run that is killed meanwhile must leave no earlier result.
	removeOldJUnit(c.String("junit"))
	folder.Clear(loaded.Out, pathsOf(files)...)
	closeStore, storeErr := storeRuns(c, &options)
	defer closeStore()
	view, liveErr := startLive(c, &options)
	defer view.close()
	configErr = cmp.Or(configErr, selectionErr, storeErr, liveErr, checkRunFlags(c, &options))
	configErr = cmp.Or(configErr, chooseVariants(c, loaded.Variants, &options))

	options.Settings.Pause, options.Paused = c.Bool("pause-on-failure"), pauseAtPrompt(c)
	options.FailFast, options.RerunFlags = c.Bool("fail-fast"), rerunFlags(c)
	options.Console = console.New(c.App.Writer, console.Options{Quiet: c.Bool("quiet"), Interleaved: loaded.Config.Runner.Jobs > 1})
	r, closeRun, err := openRun(loaded.Out, &options, files)
	if err != nil {
		return err
	}
	defer closeRun()
	if w != nil {
		w.LearnSettings(loaded)
		w.passOnStop(r)
	}
	if sel.warning != "" {
		options.Console.Say(sel.warning)
	}

	var summary *report.Summary
	if configErr != nil {
		items := r.Reject(files, configErr)
		if summary = r.Run(items); len(items) == 0 {
			summary.Error = r.Redactor().Text(configErr.Error())
		}
	} else {
		summary = selectedRun{r, options.Console, view, loaded, w}.run(c, sel, r.Discover(files))
	}
	return finishRun(c, options.Console, options.Out, summary)
}

// checkCommandLine finds the mistakes that do not depend on the settings.
func checkCommandLine(c *cli.Context) error {
	if repeat := c.Int("repeat"); repeat < 1 || repeat > maxRepeats {
		return configError(fmt.Errorf("--repeat is %d, and must be from 1 to %d", repeat, maxRepeats))
	}
	if c.Bool("watch") && c.IsSet("shard") {
		return configError(errors.New("--watch cannot be combined with --shard, because a shard may get different scenarios " +
			"in each run: drop one"))
	}
	return nil
}

func checkRunFlags(c *cli.Context, options *run.Options) error {
	if err := checkCommandLine(c); err != nil {
		return err
	}
	if c.Bool("pause-on-failure") && options.Settings.Config.Runner.Jobs > 1 {
		return configError(errors.New("several jobs cannot share the one prompt of --pause-on-failure: drop it or --jobs"))
	}
	return checkJobs(options.Settings.Config.Runner)
}

func checkJobs(settings config.Runner) error {
	if settings.Jobs > 1 && settings.Desktop == "attach" {
		return configError(errors.New("several jobs cannot share the one pointer and keyboard of an attached desktop: " +
			"drop --jobs or --desktop attach"))
	}
	return nil
}

// rerunFlags returns the given flags that affect what a scenario does.
func rerunFlags(c *cli.Context) []string {
	var flags []string
	for _, name := range []string{"config", "desktop", "display", "screen", "browser", "cdp", "timeout", "pace"} {
		if c.IsSet(name) {
			flags = append(flags, "--"+name, c.String(name))
		}
	}
	for _, param := range c.StringSlice("param") {
		flags = append(flags, "--param", param)
	}
	if c.Bool("strict") {
		flags = append(flags, "--strict")
	}
	return flags
}

// runFromEnvironment runs the scenario in KASM_RUNTIME_SCENARIO, for kasmstar with no command.
// The record goes directly in the output folder.
func runFromEnvironment(c *cli.Context) error {
	loaded, options, configErr := loadSettings(c)
	if loaded.Scenario == "" {
		_ = cli.ShowAppHelp(c)
		return exitCode(exitError)
	}
	if loaded.Config.File == "" {
		loaded, options, configErr = loadSettings(c, loaded.Scenario)
	}
	view, liveErr := startLive(c, &options)
	defer view.close()
	configErr = cmp.Or(configErr, liveErr)
	files := selection.Files([]string{loaded.Scenario})
	options.Console = console.New(c.App.Writer, console.Options{})
	r, closeRun, err := openRun(loaded.Out, &options, files)
	if err != nil {
		return err
	}
	defer closeRun()

	var items []*run.Item
	if configErr == nil {
		if items = r.Discover(files); len(items) != 1 {
			configErr = configError(fmt.Errorf("KASM_RUNTIME_SCENARIO must name one scenario, and %s holds %d: "+
				"name one as FILE%sTEST, or use kasmstar run",
				loaded.Scenario, len(items), selection.TestSeparator))
		}
	}
	if configErr != nil {
		items = r.Reject([]selection.File{{Path: loaded.Scenario}}, configErr)
	}
	items[0].Folder = ""
	all := r.Run(items).Scenarios
	return exitForVerdict(r, all[len(all)-1].Verdict) // its setups come before it
}
