# The kernels without sanitizers, whose checks change the loops and cannot run on the model.
TEST_INPUTS += $(BUILD)/tests/plain/bin/micprof-kernel
$(BUILD)/tests/plain/bin/micprof-kernel: $(KERNEL_PROGRAM)
ifdef SANITIZE
	@+$(MAKE) SANITIZE= BUILD=$(BUILD)/tests/plain $@ && touch $@
else
	install -D $< $@
endif
