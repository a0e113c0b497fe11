click("Now")
ready = True
