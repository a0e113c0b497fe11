package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// The prefixes of the variables that hold settings.
const (
	envPrefix       = "KASM_RUNTIME_"
	legacyEnvPrefix = "TESTBENCH_"
)

// Key describes one setting, from the tags of its field:
//
//	json      its name in its block
//	doc       its line in the reference
//	default   its value when nothing sets it
//	oneof     the only words that it may be
//	min, max  the bounds of a number or a duration
//	form      what a string must be: path, folder, program, size, url, variable, warning, or one of parseWebForm
//	secret    "true" keeps the value out of the record and of messages
//
// A field is a string, bool, int, float64, time.Duration, []string or map of headers, or a
// pointer to one where unset differs from zero.
type Key struct {
	// Name is "block.key".
	Name string

	tag   reflect.StructTag
	kind  reflect.Type
	index []int
}

// Keys returns every setting, in the order of the reference.
func Keys() []Key { return slices.Clone(keys()) }

var keys = sync.OnceValue(func() []Key {
	var all []Key
	for block := range reflect.TypeFor[Config]().Fields() {
		if block.Type.Kind() != reflect.Struct {
			continue
		}
		for field := range block.Type.Fields() {
			kind := field.Type
			if kind.Kind() == reflect.Pointer {
				kind = kind.Elem()
			}
			all = append(all, Key{jsonName(block) + "." + jsonName(field), field.Tag, kind, slices.Concat(block.Index, field.Index)})
		}
	}
	return all
})

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

func keyNamed(name string) (Key, bool) {
	i := slices.IndexFunc(keys(), func(k Key) bool { return k.Name == name })
	if i < 0 {
		return Key{}, false
	}
	return keys()[i], true
}

func blockNames() []string {
	var names []string
	for _, k := range keys() {
		names = append(names, k.Block())
	}
	return slices.Compact(names)
}

// Block returns the name of the key's block.
func (k Key) Block() string { return k.Name[:strings.IndexByte(k.Name, '.')] }

func (k Key) leaf() string { return k.Name[strings.IndexByte(k.Name, '.')+1:] }

// Variable returns the name of the variable that sets the key.
func (k Key) Variable() string {
	return envPrefix + strings.ToUpper(strings.ReplaceAll(k.Name, ".", "_"))
}

// Default returns the default as the operator file would spell it, or "".
func (k Key) Default() string { return k.tag.Get("default") }

func (k Key) secret() bool { return k.tag.Get("secret") == "true" }

func (k Key) field(c *Config) reflect.Value { return reflect.ValueOf(c).Elem().FieldByIndex(k.index) }

// Default returns the settings of a run that configures nothing.
func Default() Config {
	var c Config
	for _, k := range keys() {
		if k.Default() == "" {
			continue
		}
		if err := k.set(&c, k.Default(), ""); err != nil {
			panic(fmt.Sprintf("the default of %s: %v", k.Name, err))
		}
	}
	return c
}
