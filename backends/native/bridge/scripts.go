package bridge

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"kasmstar/backends/host/proc"
)

const (
	maxScripts    = 8
	maxScriptSize = 64 << 10
)

var (
	comment = regexp.MustCompile(`(?m)^\s*#.*$`)
	// handOver matches the lines of a script that run another one: by exec, by sourcing, by a path, or with its own arguments.
	handOver   = regexp.MustCompile(`(?m)^.*(\bexec |\$@|\$\*).*$|^\s*(\.|source|(ba)?sh) .*$|^\s*["$./]\S*/.*$`)
	shellWords = regexp.MustCompile(`[\w./+-]+`)
)

// trace follows a command through its start scripts. It returns the command and the scripts as text, without comments, and the
// paths of the programs that the command names.
func (c Command) trace() (text string, programs []string) {
	text = strings.Join(c.Argv, " ")
	var scripts []string
	var follow func(words []string, dir string, named bool)
	follow = func(words []string, dir string, named bool) {
		for _, word := range words {
			path := c.resolve(word, dir)
			if path == "" || slices.Contains(scripts, path) || len(scripts) == maxScripts {
				continue
			}
			if named {
				programs, text = append(programs, path), text+"\n"+filepath.Base(path) // a link may lead to a jar
			}
			if script := readShellScript(path); script != "" {
				scripts, text = append(scripts, path), text+"\n"+script
				follow(shellWords.FindAllString(strings.Join(handOver.FindAllString(script, -1), " "), -1), filepath.Dir(path), false)
			}
		}
	}
	follow(c.Argv, c.Dir, true)
	if i := slices.Index(c.Argv, "-c"); i >= 0 {
		follow(shellWords.FindAllString(strings.Join(c.Argv[i+1:], " "), -1), c.Dir, true)
	}
	return text, programs
}

// resolve returns the real path of the program or script that a word names, or "". A script may name a file by a variable
// that holds its own folder, so the word's last part is looked for in dir too.
func (c Command) resolve(word, dir string) string {
	candidates := []string{filepath.Join(dir, word), filepath.Join(dir, filepath.Base(word))}
	if filepath.IsAbs(word) {
		candidates[0] = word
	} else if !strings.Contains(word, "/") {
		for _, folder := range filepath.SplitList(proc.Getenv(c.Env, "PATH")) {
			candidates = append(candidates, filepath.Join(folder, word))
		}
	}
	for _, path := range candidates {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && (info.Mode()&0o111 != 0 || filepath.Ext(path) == ".sh") {
			path, _ = filepath.EvalSymlinks(path)
			return path
		}
	}
	return ""
}

// readShellScript returns the start of a shell script without its comments, or "" for any other file.
func readShellScript(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, maxScriptSize))
	first, _, _ := bytes.Cut(content, []byte("\n"))
	if filepath.Ext(path) != ".sh" && (!bytes.HasPrefix(first, []byte("#!")) || !bytes.Contains(first, []byte("sh"))) {
		return ""
	}
	return comment.ReplaceAllString(string(content), "")
}
