package page

import (
	"encoding/json"
	"net/http"
)

// ReplyJSON answers a page's script with JSON.
func ReplyJSON[T any](w http.ResponseWriter, value T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // fails only when the browser has gone
}
