package config

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// checkVariableName refuses a text that cannot be a variable's name. The error does not quote it, as it may be the secret itself.
func checkVariableName(name string) error {
	isOdd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.-", r)
	}
	switch {
	case strings.HasPrefix(name, "-"):
		return errors.New("starts with a dash; in a list, put a space after it")
	case strings.Contains(name, "$"):
		return errors.New("has a $; write only the variable's name")
	case strings.Contains(name, "="):
		return errors.New("has a value; write only the variable's name")
	case strings.ContainsAny(name, "*?"):
		return errors.New("is a pattern; write each variable's whole name")
	case strings.ContainsFunc(name, unicode.IsSpace):
		return errors.New("has a space; separate the names with commas")
	case strings.ContainsFunc(name, isOdd) || unicode.IsDigit(rune(name[0])):
		return errors.New("is not the name of a variable; write names such as DB_PIN, separated by commas")
	}
	return nil
}

// meansSecretNames reports whether an unknown key or variable seems meant as transport.redact_env_names. Such a mistake is an
// error and not a note, because the run would write the secrets into its record.
func meansSecretNames(name string) bool {
	return strings.Contains(strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(name)), "redactenv")
}

// holdsSecretNames is meansSecretNames for the keys of an unknown block.
func holdsSecretNames(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode && slices.ContainsFunc(node.Content, func(n *yaml.Node) bool { return meansSecretNames(n.Value) })
}
