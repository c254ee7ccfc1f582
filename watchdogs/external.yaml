version: 1
description: Your own watchdog, which speaks NATS to a live run.
