package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"kasmstar/backends/ui"
)

const storageHelpers = `
	var done = (request) => new Promise((resolve) => request.onsuccess = () => resolve(request.result));
	var show = async (v) => v instanceof Blob ? [v.name, v.type, await v.text()] + "" : v instanceof CryptoKey ? v.algorithm.name :
		v instanceof ArrayBuffer ? new Uint8Array(v) + "" : v instanceof Map || v instanceof Set ? [...v] + "" :
		v instanceof Date ? v.getTime() + "" : v?.constructor === Object ? JSON.stringify(v) : v?.constructor.name + " " + v;`

func TestStateGoesToAnotherPlayer(t *testing.T) {
	var loads atomic.Int32
	home := serve(func(w http.ResponseWriter, r *http.Request) {
		loads.Add(1)
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, `<script>var first = [%q, localStorage.token, localStorage.odd == "\ud800", sessionStorage.tab].join()</script>`,
			r.Header.Get("Cookie"))
	})
	visit := func(d testTab, address string) string {
		_, err := d.Navigate(d.ctx, address, Loaded)
		d.must(err)
		return eval[string](d, "first")
	}
	from := ownPlayer(t, Rules{})
	visit(from, crossSite(home))
	eval[string](from, `localStorage.token = "other site"`)
	// Reading that origin's storage must not run the site's own code.
	from.registerWorker(`onfetch = (e) => e.respondWith(
		new Response("<script>localStorage.clear()</script>", {headers: {"Content-Type": "text/html"}}))`)
	visit(from, home)
	from.must(sharedBrowser.SetCookies(from.ctx, from.player, []Cookie{{Name: "sid", Value: "7", URL: home, HTTPOnly: true}}))
	eval[int](from, storageHelpers+`localStorage.token = "own"; localStorage.odd = "\ud800"; sessionStorage.tab = "one";
		var key = (extractable) => crypto.subtle.generateKey({name: "AES-GCM", length: 128}, extractable, ["encrypt"]);
		var values = [new Date(5), new Uint16Array([1, 300]), new Uint8Array([255]).buffer, new Map([["a", 1]]), new Set([2]), 3n, NaN,
			undefined, /a/g, new File(["é"], "f", {type: "a/b"}), {$: "Date", data: 1}, await key(true), await key(false)];
		var opening = indexedDB.open("auth", 3);
		opening.onupgradeneeded = () => {
			opening.result.createObjectStore("users", {keyPath: "id"}).createIndex("mail", "mail").objectStore.put({id: 1, mail: "a@b"});
			values.reduce((store, value) => (store.add(value), store), opening.result.createObjectStore("values", {autoIncrement: true}));
		};
		await done(opening); 0`)

	state, leftOut, err := from.State(from.ctx)
	from.must(err)
	wantEqual(t, leftOut, []string{`a record in the database "auth" of ` + server.URL + `: it has a CryptoKey that is not extractable`})
	encoded, err := json.Marshal(state)
	from.must(err)
	state, err = ParseState(string(encoded))
	from.must(err)

	to := openTab(t, sharedBrowser, from.player+" again")
	to.must(to.Restore(to.ctx, state))
	wantEqual(t, loads.Load(), 2)
	wantEqual(t, len(sharedBrowser.Exchanges(to.player, ui.Plain("*"))), 0)
	wantEqual(t, visit(to, home), "sid=7,own,true,one")
	_, err = to.NavigateHistory(to.ctx, -1, Loaded)
	wantError(t, err, "no page in that direction")
	wantEqual(t, eval[[]string](to, storageHelpers+`var db = await done(indexedDB.open("auth"));
		var user = await done(db.transaction("users").objectStore("users").index("mail").get("a@b"));
		Promise.all([db.version, user, ...await done(db.transaction("values").objectStore("values").getAll())].map(show))`),
		[]string{
			"Number 3", `{"id":1,"mail":"a@b"}`, "5", "Uint16Array 1,300", "255", "a,1", "2", "BigInt 3", "Number NaN",
			"undefined undefined", "RegExp /a/g", "f,a/b,é", `{"$":"Date","data":1}`, "AES-GCM",
		})
	eval[int](to, "localStorage.clear(); sessionStorage.clear(); 0")
	wantEqual(t, visit(to, home), "sid=7,,false,")
	wantEqual(t, visit(to, crossSite(home)), ",other site,false,")
	to.must(to.Close(to.ctx))
}
