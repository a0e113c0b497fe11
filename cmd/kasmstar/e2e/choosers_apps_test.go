//go:build apps

package e2e

import (
	"testing"

	"kasmstar/report"
)

func TestAppsWithOtherToolkitsDialogs(t *testing.T) {
	for name, launch := range map[string]string{
		"gtk2":  launchChooser("gtk2", ""),
		"kde":   launchChooser("qt5", `"QT_QPA_PLATFORMTHEME": "kde"`),
		"swing": `launch(["java", "$SWING", "$LOG"], timeout = 60)`,
	} {
		t.Run(name, func(t *testing.T) { checkDialogRecipes(t, launch) })
	}
}

func TestAppsWithTheirOwnFileDialogs(t *testing.T) {
	for _, name := range []string{"gimp_files", "office_files"} {
		t.Run(name, func(t *testing.T) {
			newWorld(t).RunPaths(report.Pass, testdataPath("native", name+".star"))
		})
	}
}
