"""Tries an API out in Swagger UI, a React app, with the server stubbed.

It needs npm's swagger-ui-dist: run `npm ci --ignore-scripts` at the top of the checkout, and run this from there.
"""

def open_operation(summary):
    """Opens the page and one operation's form, and returns that operation as a scope."""
    dist = files.absolute(param("dist", default = "node_modules/swagger-ui-dist"))
    if not files.exists(dist):
        skip("swagger-ui-dist is not at " + dist)
    page = files.scratch("index.html")
    files.write(page, files.read(files.path("index.html")).replace("SWAGGER_UI", dist))
    browse("file://" + page)

    operation = by.css(".opblock").filter(text = summary)
    click(operation.text(summary))
    click(operation.role("button", "Try it out"))
    return operation

def test_list_pets():
    web.route("*/pets?limit=2&kind=dog", body = [{"name": "Rex"}, {"name": "Zoë"}])
    operation = open_operation("List pets")
    click("Execute", expect = by.text("Required field is not provided"))

    fill(by.label("limit"), 2)
    select(operation.role("row").filter(text = "kind").role("combobox"), "dog")
    click("Execute")
    expect(operation.css(".live-responses-table"), contains = '"name": "Zoë"')
    expect(file = web.download("Download"), contains = "Rex")

def test_add_a_pet_with_a_key():
    web.route("*/pets", method = "POST", status = 409, body = {"error": "Tom lives here already"})
    operation = open_operation("Add a pet")

    click(by.role("button", "Authorize"))
    fill(by.css(".modal-ux").role("textbox"), "open-sesame")
    click("Apply credentials", expect = "Authorized")
    click(by.role("button", "Close").last())

    fill(operation.css("textarea"), json.encode({"name": "Tom"}))
    click("Execute")
    expect(operation.css(".curl"), contains = "X-Key: open-sesame")
    expect(operation.css(".live-responses-table"), matches = "(?s)409.*Tom lives here already")
