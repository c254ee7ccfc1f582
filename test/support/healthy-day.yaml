description: Takes the place of the built-in day, in tests of a comparison that are not about it.
duration: 1m
