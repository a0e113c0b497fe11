package report

import "reflect"

// Files returns every file of the output folder that an event names.
func Files(event Event) []File { return appendFiles(nil, reflect.ValueOf(event)) }

func appendFiles(files []File, v reflect.Value) []File {
	if !v.IsValid() || v.IsZero() {
		return files
	}
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[File]() {
			files = append(files, File(v.String()))
		}
	case reflect.Pointer:
		files = appendFiles(files, v.Elem())
	case reflect.Struct:
		for _, field := range v.Fields() {
			files = appendFiles(files, field)
		}
	case reflect.Slice:
		for i := range v.Len() {
			files = appendFiles(files, v.Index(i))
		}
	}
	return files
}
