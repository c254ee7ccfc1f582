SCENARIO ?=
SEED ?=
WATCHDOG ?=
FLEET ?=
CLUSTER ?=
ARGS ?=

CLI := node dist/cli/main.js
SOURCES := $(shell find src -type f) tsconfig.json

# The values reach the script through the environment, so that a path may hold spaces or quotes.
export SCENARIO SEED WATCHDOG FLEET CLUSTER

.PHONY: chaos gameday build servers test lint verify bench docs walkthrough cluster-up cluster-down clean

chaos: build ## Run one scenario: SCENARIO, SEED, WATCHDOG, FLEET, CLUSTER, ARGS
	@exec sh scripts/chaos.sh run $(ARGS)

gameday: build ## Host an exercise: as chaos, and a surprise without SCENARIO
	@exec sh scripts/chaos.sh gameday $(ARGS)

build: dist/.built

node_modules/.installed: package-lock.json
	@echo "Installing packages…" >&2
	@npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2
	@touch $@

dist/.built: node_modules/.installed $(SOURCES)
	@echo "Building…" >&2
	@npx tsc >&2
	@touch $@

# Without a server, its tests skip and say what to install. With CI=true they fail.
servers:
	@sh scripts/install-nats.sh || true
	@sh scripts/install-kubernetes.sh || true
	@sh scripts/install-promtool.sh || true
	@sh scripts/install-browser.sh || true

test: build servers
	npm test

lint: node_modules/.installed
	npm run typecheck
	npm run lint

verify: build servers ## The long checks
	npx vitest run --project verify $(ARGS)

bench: build
	node bench/fleet-hour.mjs
	node bench/study.mjs
	node bench/scan.mjs

docs: build ## Write the schemas and the docs' reference tables again
	node scripts/write-schemas.mjs
	node scripts/write-reference.mjs

walkthrough: build ## Play the walk-through in docs/replay.md, and write its seeds and output again
	node scripts/write-walkthrough.mjs

cluster-up: build
	@$(CLI) cluster up

cluster-down: build
	@$(CLI) cluster down

clean: build ## Remove what killed runs left behind
	@$(CLI) clean
