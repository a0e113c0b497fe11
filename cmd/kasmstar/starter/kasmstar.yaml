# A path that starts with // is relative to the folder of this file.
runner:
  # auto uses your X desktop if there is one, and otherwise a private desktop.
  desktop: auto
  # A warning turns a pass into pass-with-concerns, which --strict treats as a failure.
  warnings: concern
timing:
  # The timeout of each action and assertion.
  wait: 5s
