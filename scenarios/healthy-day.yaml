version: 1
description: A whole day with no fault, for false alarms that one hour is too short to show.
duration: 24h
expect:
  false_alarms: 100
