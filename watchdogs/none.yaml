version: 1
description: Watches nothing and does nothing.
