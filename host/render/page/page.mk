# The HTML report's script and style, which html.c embeds.
PAGE := host/render/page
PAGE_MODULES := $(filter-out %/main.js,$(sort $(wildcard $(PAGE)/*.js))) $(PAGE)/main.js

# One file cannot hold modules, so they are joined, and share their top-level names.
$(BUILD)/obj/page.js: $(PAGE_MODULES)
	@mkdir -p $(@D)
	sed '/^import .*;$$/d; s/^export //' $^ >$@

$(BUILD)/obj/page.css: $(sort $(wildcard $(PAGE)/*.css))
	@mkdir -p $(@D)
	cat $^ >$@

$(BUILD)/obj/host/render/html.o: $(BUILD)/obj/page.js $(BUILD)/obj/page.css
$(BUILD)/obj/host/render/html.o: HOST_FLAGS += -Wa,-I$(BUILD)/obj
