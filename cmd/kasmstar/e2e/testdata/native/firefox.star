"""Firefox as a native app, offline, on a local page."""

PREFERENCES = {
    "app.normandy.enabled": False,
    "app.update.enabled": False,
    "browser.aboutwelcome.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.preonboarding.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.shell.checkDefaultBrowser": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "termsofuse.bypassNotification": True,
    "toolkit.telemetry.enabled": False,
}

PAGE = """<title>Order</title><p>Hello <b>there</b> <a href="#end">skip</a> world</p>
<label>Name <input></label> <label><input type=checkbox> Agree</label>
<label>Size <select><option>Small<option>Large</select></label>
<table border=1><tr><th>Fruit<th>Stock<tr><td>Apple<td><b>3</b><tr><td><a href="#end">Pear</a><td>5</table>
<div style="height: 3000px"></div>
<button onclick="end.textContent = [...document.querySelectorAll('input, select')].map(e => e.type == 'checkbox' ? e.checked : e.value)">Send</button>
<p role=status id=end>Nothing yet</p>"""

profile, page = files.scratch("profile"), files.scratch("order.html")
files.write(profile + "/user.js", "".join(["user_pref(%s, %s);\n" % (json.encode(k), json.encode(v)) for k, v in PREFERENCES.items()]))
files.write(page, PAGE)
launch(["firefox-esr", "--offline", "--no-remote", "--profile", profile, page], window = "Order*", timeout = 120)

document = by.role("document", "Order")
fill(document.label("Name"), "Zoë", timeout = 60)
expect(document.role("paragraph").first(), text = "Hello there skip world")
set_checked(document.name("Agree"))
select(document.role("combobox"), "Large")
expect_equal(read_table(document.role("table")), [["Fruit", "Stock"], ["Apple", "3"], ["Pear", "5"]])
click(document.role("button", "Send"))
expect(by.id("end"), text = "Zoë,true,Large")
