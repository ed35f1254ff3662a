TEST_INPUTS += $(BUILD)/tests/card_gather/strict
tidy/tests/card_gather/%: TIDY_FLAGS = $(AGENT_FLAGS)

$(BUILD)/tests/card_gather/strict: $(CARD_OBJECTS) $(BUILD)/agent/kernels/card/pass_x86_64.o \
		$(BUILD)/agent/tests/card_gather/strict_pass.o
	@mkdir -p $(@D)
	$(AGENT_LINK) -Wl,--wrap=gather_pass
