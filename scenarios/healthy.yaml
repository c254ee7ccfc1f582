version: 1
description: No fault at all, so every alert is a false alarm.
expect:
  false_alarms: 2
