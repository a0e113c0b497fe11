package engine

import (
	"path/filepath"
	"strings"
)

// VariantSeparator comes before a variant's name, in the names of its scenarios and its reference images.
const VariantSeparator = "@"

// VariantPath returns the name of the current variant's own copy of a file: a@dark.png for a.png. In a run with no
// variants it returns path.
func (v Env) VariantPath(path string) string {
	variant, extension := v.session.options.Variant, filepath.Ext(path)
	if variant == "" {
		return path
	}
	return v.session.notePath(strings.TrimSuffix(path, extension) + VariantSeparator + variant + extension)
}
