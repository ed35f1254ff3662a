# The agent's own objects, with the scripted kernel in place of machine.c.
CARD_KERNEL_SOURCES := $(filter-out %/main.c,$(wildcard tests/card_kernel/*.c))
CARD_BUILD := $(BUILD)/tests/card_kernel
TEST_INPUTS += $(CARD_BUILD)/agent

# All but its entry point is made local, so that it keeps its own memcpy beside the C library's.
$(CARD_BUILD)/real_agent.o: $(filter-out %/machine.o,$(AGENT_OBJECTS))
	@mkdir -p $(@D)
	$(LD) -r -z noexecstack $^ -o $@
	objcopy --redefine-sym main=agent_main --keep-global-symbol agent_main $@

# Valgrind runs this, so it has no sanitizers. The unit tests' copy has them.
$(CARD_BUILD)/%.o: tests/card_kernel/%.c
	@mkdir -p $(@D)
	$(CC) $(HOST_FLAGS) $(WARNINGS) -O2 -g -MMD -MP -c $< -o $@

$(CARD_BUILD)/agent: $(CARD_BUILD)/main.o $(CARD_BUILD)/real_agent.o \
		$(patsubst tests/card_kernel/%.c,$(CARD_BUILD)/%.o,$(CARD_KERNEL_SOURCES))
	$(CC) -no-pie $^ $(shell pkg-config --libs glib-2.0) -o $@

$(filter $(BUILD)/tests/unit/card_kernel_%,$(UNIT_TESTS)): \
	$(patsubst %.c,$(BUILD)/obj/%.o,$(CARD_KERNEL_SOURCES))
