package x11

import (
	"cmp"
	"path/filepath"
	"strings"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
)

// FindServer returns the path of Xvfb, or of the program that the setting names instead.
func FindServer(setting string) (string, error) {
	return proc.Find(cmp.Or(setting, "Xvfb"), "xvfb", "runner.xvfb")
}

// knownManagers are the window managers that are looked for, the lightest first.
var knownManagers = []string{"openbox", "xfwm4", "metacity", "marco", "icewm", "fluxbox", "jwm"}

// FindManager returns the command of the chosen window manager, or of a known one.
func FindManager(chosen string) ([]string, error) {
	const debianPackage, setting = "openbox", "runner.window_manager"
	if chosen != "" {
		path, err := proc.Find(chosen, debianPackage, setting)
		return managerCommand(path), err
	}
	for _, name := range knownManagers {
		if path, err := proc.Find(name, debianPackage, setting); err == nil {
			return managerCommand(path), nil
		}
	}
	return nil, fault.MissingProgram("a window manager", debianPackage, setting)
}

// managerCommand returns a window manager's command line. It turns off compositing, which adds shadows and delays every frame.
func managerCommand(path string) []string {
	options := map[string]string{
		"openbox": "--sm-disable", "xfwm4": "--compositor=off", "metacity": "--no-composite", "marco": "--no-composite",
	}
	return append([]string{path}, strings.Fields(options[filepath.Base(path)])...)
}

// openboxSettings omits the usual shortcuts, which would take keys from the app. It has
// one workspace, because the mouse wheel would switch to another.
const openboxSettings = `<?xml version="1.0" encoding="UTF-8"?>
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <desktops><number>1</number></desktops>
  <theme><animateIconify>no</animateIconify></theme>
  <placement><policy>Smart</policy><center>yes</center></placement>
  <resize><popupShow>Never</popupShow></resize>
  <keyboard>
    <keybind key="A-F4"><action name="Close"/></keybind>
    <keybind key="A-Tab"><action name="NextWindow"/></keybind>
  </keyboard>
  <mouse>
    <context name="Client">
      <mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Middle" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Right" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
    </context>
    <context name="Titlebar">
      <mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Left" action="Drag"><action name="Move"/></mousebind>
      <mousebind button="Left" action="DoubleClick"><action name="ToggleMaximize"/></mousebind>
    </context>
    <context name="Top Right Bottom Left TRCorner BRCorner BLCorner TLCorner">
      <mousebind button="Left" action="Drag"><action name="Resize"/></mousebind>
    </context>
    <context name="Close"><mousebind button="Left" action="Click"><action name="Close"/></mousebind></context>
    <context name="Maximize"><mousebind button="Left" action="Click"><action name="ToggleMaximize"/></mousebind></context>
    <context name="Iconify"><mousebind button="Left" action="Click"><action name="Iconify"/></mousebind></context>
  </mouse>
</openbox_config>
`
