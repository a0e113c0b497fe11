package bidi

// Firefox adds preferences of its own for automation, which turn off updates, telemetry, Safe Browsing and the password manager.
// It does so only after it has started, so the ones that act at the start are repeated here.

// quietPreferences turn off the browser's own network traffic, prompts and background work.
const quietPreferences = `
user_pref("app.normandy.enabled", false);
user_pref("app.shield.optoutstudies.enabled", false);
user_pref("app.update.disabledForTesting", true);
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.chrome.site_icons", false);
user_pref("browser.newtab.preload", false);
user_pref("browser.newtabpage.enabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("browser.region.network.url", "");
user_pref("browser.region.update.enabled", false);
user_pref("browser.safebrowsing.provider.mozilla.updateURL", "");
user_pref("browser.sessionstore.max_tabs_undo", 0);
user_pref("browser.shell.checkDefaultBrowser", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("browser.startup.page", 0);
user_pref("datareporting.healthreport.uploadEnabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("datareporting.usage.uploadEnabled", false);
user_pref("doh-rollout.disable-heuristics", true);
user_pref("dom.push.connection.enabled", false);
user_pref("extensions.blocklist.enabled", false);
user_pref("media.gmp-manager.updateEnabled", false);
user_pref("media.gmp-manager.url", "data:,");
user_pref("messaging-system.rsexperimentloader.enabled", false);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.dns.disablePrefetch", true);
user_pref("network.http.speculative-parallel-limit", 0);
user_pref("network.trr.mode", 5);
user_pref("places.history.enabled", false);
user_pref("security.OCSP.enabled", 0);
user_pref("services.settings.server", "data:,#remote-settings-dummy/v1");
user_pref("toolkit.telemetry.enabled", false);
user_pref("toolkit.telemetry.unified", false);
`

// drivingPreferences are those that this package relies on.
const drivingPreferences = `
// A script that a navigation cuts off must not run again in the next document.
user_pref("remote.retry-on-abort", false);
// Without this a page can ask for a file only once.
user_pref("remote.bidi.dismiss_file_pickers.enabled", true);
// A page that comes back from the cache sends no events.
user_pref("browser.sessionhistory.max_total_viewers", 0);
// A page is not throttled in the background, and a pop-up does not hide its opener.
user_pref("layout.throttled_frame_rate", 60);
user_pref("dom.min_background_timeout_value", 4);
user_pref("dom.min_background_timeout_value_without_budget_throttling", 4);
user_pref("dom.timeout.enable_budget_timer_throttling", false);
user_pref("browser.tabs.loadDivertedInBackground", true);
// Nothing that a page does opens a dialog or a panel of the browser's.
user_pref("browser.download.alwaysOpenPanel", false);
user_pref("browser.download.viewableInternally.enabledTypes", "");
user_pref("dom.block_download_insecure", false);
user_pref("dom.confirm_repost.testing.always_accept", true);
user_pref("network.protocol-handler.external-default", false);
user_pref("network.protocol-handler.external.mailto", false);
user_pref("print.enabled", false);
// A page can take the focus back from the toolbar.
user_pref("dom.disable_window_flip", false);
// No script runs in the PDF viewer.
user_pref("pdfjs.disabled", true);
// An address is loaded as it is written.
user_pref("dom.security.https_first", false);
user_pref("browser.fixup.alternate.enabled", false);
// Players and scenarios share no permissions.
user_pref("permissions.isolateBy.userContext", true);
user_pref("general.smoothScroll", false);
`

const headlessPreferences = `
// Without these a page detects no mouse, and shows its touch layout.
user_pref("ui.primaryPointerCapabilities", 6);
user_pref("ui.allPointerCapabilities", 6);
// Scroll bars take no room, as in a headless Chromium.
user_pref("ui.useOverlayScrollbars", 1);
user_pref("media.volume_scale", "0.0");
`

// colorSchemePreferences has an entry for each scheme that is not the desktop's.
var colorSchemePreferences = map[string]string{
	"dark":  `user_pref("layout.css.prefers-color-scheme.content-override", 0);`,
	"light": `user_pref("layout.css.prefers-color-scheme.content-override", 1);`,
}
