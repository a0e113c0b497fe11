# The folder of this file is where a path that starts with // starts.
runner:
  # auto uses the X desktop that you are at, and a private one where there is none.
  desktop: auto
  # A pass that may prove nothing is a pass with concerns, which --strict fails.
  warnings: concern
timing:
  # How long an action or an expect waits.
  wait: 5s
