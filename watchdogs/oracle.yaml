version: 1
description: Is told the truth, and applies the right cure at the tick after the onset. The floor.
