"""GIMP, in GTK 2. Its Layer and Image menus both have a submenu named Transform, and the closed one must not be taken."""

launch(["gimp", "--no-splash", "--new-instance"], timeout = 120)
click_menu("File", "New...")
size = by.window("Create a New Image")
fill(size.label("Width:"), 90)
fill(size.label("Height:"), 60)
click(size.role("button", "OK"), expect = until(window = "*90x60*"))
click_menu("Layer", "Transform", "Flip Vertically")
click_menu("Layer", "Duplicate Layer", expect = by.role("cell", "Background copy"))
click_menu("Image", "Transform", "Rotate 90° counter-clockwise", expect = until(window = "*60x90*"))
