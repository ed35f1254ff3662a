# Tests of installing, help and completion. They make a build of their own, without sanitizers.
INSTALL_TOOLS := $(BUILD)/tests/install
ifndef SANITIZE
TEST_INPUTS += $(MANUALS) $(INSTALL_TOOLS)/linux_3_10 \
	$(addprefix $(INSTALL_TOOLS)/parse_only/,micprof micprof-kernel)
MORE_TESTS += tests/install
endif

$(INSTALL_TOOLS)/linux_3_10: tests/install/linux_3_10.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) -O2 $< -o $@

$(INSTALL_TOOLS)/parse_only/micprof: $(BUILD)/obj/host/cli/main.o $(HOST_ARCHIVE)
$(INSTALL_TOOLS)/parse_only/micprof-kernel: $(KERNEL_OBJECTS)
$(INSTALL_TOOLS)/parse_only/%: $(BUILD)/obj/tests/install/parse_only.o
	@mkdir -p $(@D)
	$(CC) -fopenmp -Wl,--wrap=argp_parse,--as-needed $^ $(HOST_LIBS) -o $@
