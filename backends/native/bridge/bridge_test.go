package bridge

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyAJavaAppGetsTheWrapper(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"bin/direct":               "#!/bin/sh\nexec \"$JAVA_HOME/bin/java\" Main\n",
		"bin/outer":                "#!/bin/sh\nhere=$(dirname \"$0\")\n\"$here/direct\" \"$@\"\n",
		"bin/debian":               "#!/bin/sh\n. /usr/lib/helpers.sh\nrun_java org.example.Main\n",
		"bin/commented":            "#!/bin/sh\n# No java here.\nexec editor --javascript\n",
		"bin/loop":                 "#!/bin/sh\nexec loop\n",
		"bin/eclipse":              "#!/bin/sh\nexec java -cp swt.jar Main\n",
		"full/bin/app":             "\x7fELF",
		"full/lib/runtime/release": "JAVA_VERSION=\"21\"\nMODULES=\"java.base java.desktop java.management\"\n",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for command, want := range map[string]bool{
		"java -cp . Main": true, "env A=1 /opt/x/bin/java Main": true, "direct": true, "bin/outer": true, "sh -c outer": true,
		"debian": true, "full/bin/app": true,
		"commented": false, "loop": false, "editor Main.java": false, "eclipse": false,
		"java -D" + javaProperty + "= Main": false,
	} {
		got := wantsJavaWrapper(Command{Argv: strings.Fields(command), Env: []string{"PATH=" + dir + "/bin"}, Dir: dir})
		if got != want {
			t.Errorf("%s: got %t, want %t", command, got, want)
		}
	}
}

func TestASettingOfTheUserIsKept(t *testing.T) {
	env := []string{"GTK2_MODULES=", "SAL_USE_VCLPLUGIN=gen", javaVariable + "=-D" + javaProperty + "=Mine"}
	if setup, err := new(Launcher).Prepare(Command{Argv: []string{"java"}, Env: env}); err != nil || len(setup.Env) > 0 {
		t.Errorf("added %q, with the error %v", setup.Env, err)
	}
}

func TestTheCauseFollowsTheEvidence(t *testing.T) {
	for _, c := range []struct {
		evidence
		want    string
		lasting bool
	}{
		{evidence{files: "/resources.pak /libgtk-3.so.0", hasChildren: true}, "--force-renderer-accessibility", true},
		{evidence{files: "/resources.pak /libgtk-3.so.0", argv: []string{"app --force-renderer-accessibility"}}, "", false},
		{evidence{files: "/libQt6Gui.so.6 /qtwebengine_resources.pak /libgtk-3.so.0"}, "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1", true},
		{evidence{files: "/libQt6Gui.so.6", env: []string{"QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1"}}, "", false},
		{evidence{files: "/libglass.so /libgtk-3.so.0"}, "JavaFX", true},
		{evidence{files: "/libawt_xawt.so /libgtk-3.so.0"}, "atk-wrapper", true},
		{evidence{files: "/libawt_xawt.so /libatk-wrapper.so"}, "", false},
		{evidence{files: "/libvclplug_genlo.so /libawt_xawt.so"}, "gtk3", true},
		{evidence{files: "/libgtk-x11-2.0.so.0"}, "gail", true},
		{evidence{files: "/libgtk-4.so.1", env: []string{"NO_AT_BRIDGE=1"}}, "", false},
		{evidence{files: "/libxul.so /libgtk-3.so.0"}, "GNOME_ACCESSIBILITY=1", true},
		{evidence{files: "/libtk8.6.so /libX11.so.6"}, "Tk", true},
		{evidence{files: "/libfltk.so.1.3 /libX11.so.6"}, "FLTK", true},
		{evidence{files: "/libXt.so.6 /libX11.so.6", hasChildren: true}, "plain X", false},
		{evidence{}, "", false},
	} {
		got := c.cause()
		if !strings.Contains(got.Text, c.want) || (got.Text == "") != (c.want == "") || got.Lasting != c.lasting {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
