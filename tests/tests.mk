# What the tests run, and run on. tests/run finds it all under $MICPROF_BUILD.
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))

include tests/unpack.mk
include $(wildcard tests/*/*.mk)

$(UNIT_TESTS) $(TEST_TOOLS): $(BUILD)/%: $(BUILD)/obj/%.o $(HOST_ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(SANITIZERS) $(LDFLAGS) $(filter %.o,$^) $(HOST_ARCHIVE) $(HOST_LIBS) -lcmocka -o $@

# These drive the agent's own code.
$(BUILD)/tests/unit/pace_test: $(BUILD)/obj/mic_agent/pace.o
$(BUILD)/tests/unit/packing_test: $(BUILD)/obj/mic_agent/pack.o $(BUILD)/obj/mic_agent/followed.o

# Programs to profile. Sanitizers would add page faults of their own.
PROGRAMS := $(BUILD)/tests/programs
TEST_INPUTS += $(patsubst %.c,$(BUILD)/%,$(wildcard tests/programs/*.c))
$(PROGRAMS)/relay: PROGRAM_FLAGS := -fno-pie -no-pie
$(PROGRAMS)/plugin: PROGRAM_FLAGS := -fpic -shared
$(PROGRAMS)/%: tests/programs/%.c tests/programs/touch.h
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) -O2 -g -pthread $(PROGRAM_FLAGS) $< -o $@

# The real agent, with a kernel that passes for another machine's.
TEST_INPUTS += $(addprefix $(BUILD)/tests/agents/,OLD_KERNEL CARD HYBRID NO_PMU)
$(BUILD)/tests/agents/%: tests/agents/disguise.c $(AGENT_OBJECTS)
	@mkdir -p $(@D)
	$(AGENT_LINK) $(AGENT_FLAGS) $(KNC_SAFE_FLAGS) $(WARNINGS) -DDISGUISE=$* \
		-Wl,--wrap=machine_syscall,--wrap=machine_cpuid

TEST_INPUTS += $(BUILD)/tests/agents/idle_counters
$(BUILD)/tests/agents/idle_counters: tests/agents/idle_counters.c $(AGENT_OBJECTS)
	@mkdir -p $(@D)
	$(AGENT_LINK) $(AGENT_FLAGS) $(KNC_SAFE_FLAGS) $(WARNINGS) -Wl,--wrap=machine_syscall

# The agent as gcc would build it for any x86-64.
TEST_INPUTS += $(BUILD)/tests/agents/plain
$(BUILD)/tests/agents/plain: tests/agents/idle_counters.c $(AGENT_SOURCES) $(wildcard mic_agent/*.h)
	@mkdir -p $(@D)
	$(AGENT_CC) $(AGENT_FLAGS) -O2 -fno-stack-protector -fno-tree-loop-distribute-patterns \
		-static -nostdlib -no-pie -Wl,--wrap=machine_syscall $(filter %.c,$^) -o $@

# The same CMOV instructions, as they are and as the agent has them.
CMOV_CASES := $(BUILD)/obj/tests/agents/real_cases.o $(BUILD)/obj/tests/agents/macro_cases.o
$(BUILD)/tests/unit/no_cmov_test: $(CMOV_CASES)
$(CMOV_CASES): $(BUILD)/obj/tests/agents/%.o: tests/agents/cmov_cases.S mic_agent/no_cmov.s
	@mkdir -p $(@D)
	$(AGENT_CC) $(if $(filter macro_cases,$*),$(KNC_SAFE_FLAGS)) -DCASES=$* -c $< -o $@

.PHONY: test-programs
test-programs: $(PRODUCTS) $(UNIT_TESTS) $(TEST_TOOLS) $(TEST_INPUTS)
