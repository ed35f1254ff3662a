$(addprefix $(BUILD)/tests/programs/,bystander two_phases stalls): tests/programs/gather_sum.h

# The real agent, under a kernel that restricts ptrace or kills tracers.
TRACING_AGENTS := $(addprefix $(BUILD)/tests/agents/,YAMA NO_PTRACE DOOMED_TRACERS)
TEST_INPUTS += $(TRACING_AGENTS)
$(TRACING_AGENTS): $(BUILD)/tests/agents/%: tests/agents/tracing.c $(AGENT_OBJECTS)
	@mkdir -p $(@D)
	$(AGENT_LINK) $(AGENT_FLAGS) $(KNC_SAFE_FLAGS) $(WARNINGS) -DHAZARD=$* -Wl,--wrap=machine_syscall

tidy/tests/agents/tracing.c: AGENT_FLAGS += -DHAZARD=YAMA
