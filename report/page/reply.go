package page

import (
	"encoding/json"
	"net/http"
)

// ReplyJSON writes value as a JSON response.
func ReplyJSON[T any](w http.ResponseWriter, value T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // fails only if the browser has disconnected
}
