package repl

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"kasmstar/backends/fault"
	"kasmstar/engine/author/inspect"
	"kasmstar/engine/author/reference"
	"kasmstar/engine/script/format"
)

var commands = []struct{ name, argument, purpose string }{
	{":tree", "[TEXT]", "list the current app's elements, or those whose line holds TEXT"},
	{":docs", "[NAME]", "print the reference of a builtin or a library function"},
	{":show", "", "print the entries that worked, as a scenario"},
	{":undo", "", "take the last entry out of that scenario; the app stays as it is"},
	{":save", "FILE", "write that scenario to a new file"},
	{":help", "", "print this"},
	{":quit", "", "leave, as Ctrl+D does"},
}

func (s *server) command(entry string) (string, error) {
	name, argument, _ := strings.Cut(strings.TrimSpace(entry), " ")
	argument = strings.TrimSpace(argument)
	switch name {
	case ":tree":
		listing, err := inspect.List(s.session, inspect.Query{Text: argument})
		return listing.Text(false), err
	case ":docs":
		return s.docs(argument)
	case ":show":
		return s.scenario(), nil
	case ":undo":
		return s.undo()
	case ":save":
		return s.save(argument)
	}
	var names, help []string
	for _, c := range commands {
		names, help = append(names, c.name), append(help, fmt.Sprintf("%-13s %s", c.name+" "+c.argument, c.purpose))
	}
	if name != ":help" {
		return "", fmt.Errorf("unknown command %s%s", name, cmp.Or(fault.DidYouMean(name, names), "; see :help"))
	}
	const intro = "Type statements as in a scenario. Tab completes, Ctrl+R searches the history, and an empty line ends a block.\n"
	return intro + strings.Join(help, "\n"), nil
}

func (s *server) docs(name string) (string, error) {
	loader := s.session.Env().Loader()
	manual, err := reference.New(loader.Names().Language, loader.Std())
	if err != nil {
		return "", err
	}
	if name == "" {
		return manual.Contents(), nil
	}
	return manual.Lookup(name)
}

func (s *server) scenario() string {
	text := strings.Join(s.kept, "\n") + "\n"
	if formatted, err := format.Source("scenario", text); err == nil {
		return formatted
	}
	return text
}

var errNothingKept = errors.New("no entry has worked yet")

func (s *server) undo() (string, error) {
	if len(s.kept) == 0 {
		return "", errNothingKept
	}
	last := s.kept[len(s.kept)-1]
	s.kept = s.kept[:len(s.kept)-1]
	return "took out: " + last, nil
}

func (s *server) save(path string) (string, error) {
	if path == "" {
		return "", errors.New("name the file: :save FILE")
	}
	if len(s.kept) == 0 {
		return "", errNothingKept
	}
	flags := os.O_WRONLY | os.O_CREATE | os.O_EXCL
	if s.saved[path] {
		flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	}
	file, err := os.OpenFile(path, flags, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%s exists already, and is left alone: give another name", path)
	} else if err != nil {
		return "", err
	}
	s.saved[path] = true
	_, err = file.WriteString(s.scenario())
	if err := cmp.Or(err, file.Close()); err != nil {
		return "", err
	}
	// A path that was right here may be wrong from the file's folder.
	if _, err := s.session.Env().Loader().Fresh().Open(path); err != nil {
		return fmt.Sprintf("saved %s, but it has errors to correct:\n%v", path, err), nil
	}
	return "saved " + path, nil
}
