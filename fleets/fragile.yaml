version: 1
description: The standard fleet with no defence at all.
extends: standard
defences:
  checkpoints: false
