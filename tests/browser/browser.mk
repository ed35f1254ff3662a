# The HTML report's tests and linters. Their tools come from npm, into the build folder.
NODE_TOOLS := $(BUILD)/node/node_modules
WITH_NODE_TOOLS := NODE_PATH=$(abspath $(NODE_TOOLS)) $(NODE_TOOLS)/.bin

$(NODE_TOOLS)/.package-lock.json: tests/browser/package.json tests/browser/package-lock.json
	mkdir -p $(BUILD)/node
	cp $^ $(BUILD)/node
	cd $(BUILD)/node && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >/dev/null
	touch $@

# tests/cli/pictures.bats takes the code that writes the page through the sanitizers.
ifndef SANITIZE
TEST_INPUTS += $(NODE_TOOLS)/.package-lock.json
MORE_TESTS += tests/browser
endif

.PHONY: lint-page type-check-page
linters: lint-page type-check-page

lint-page: $(NODE_TOOLS)/.package-lock.json
	$(WITH_NODE_TOOLS)/eslint --config tests/browser/eslint.config.cjs --max-warnings 0 \
		$(PAGE) $(wildcard tests/*/*.cjs docs/*.cjs)

type-check-page: $(NODE_TOOLS)/.package-lock.json
	$(WITH_NODE_TOOLS)/tsc --allowJs --checkJs --noEmit --strict --skipDefaultLibCheck \
		--target es2022 --module es2022 --lib es2022,dom,dom.iterable $(PAGE_MODULES)

.PHONY: picture
picture: demo $(NODE_TOOLS)/.package-lock.json
	NODE_PATH=$(abspath $(NODE_TOOLS)) node docs/picture.cjs $(BUILD)/demo.html docs/report.png
