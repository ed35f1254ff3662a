# A QEMU guest with a real kernel, and with little more than BusyBox, as a card has.
GUEST := $(BUILD)/guest

# The sanitizers would see no code there that the other tests of remote targets do not run.
ifndef SANITIZE
TEST_INPUTS += $(GUEST)/vmlinuz $(GUEST)/root.cpio
MORE_TESTS += tests/guest
endif

# Debian's cloud kernel, whose name is that of the metapackage's one dependency.
KERNEL_PACKAGE = $$(apt-cache $(OWN_APT) depends linux-image-cloud-amd64 | awk '$$1 == "Depends:" { print $$2 }')
$(GUEST)/vmlinuz:
	$(call unpack_package,$(call KERNEL_PACKAGE,,$(GUEST)/kernel),$(GUEST)/kernel)
	cp $(GUEST)/kernel/boot/vmlinuz-* $@

$(GUEST)/root.cpio: tests/guest/make_root.sh tests/guest/init.sh $(GUEST)/vmlinuz
	$< $(GUEST)/kernel >$@

.PHONY: test-244
test-244: | $(filter deps,$(MAKECMDGOALS))
	@+$(IN_PARALLEL) all $(GUEST)/root.cpio
	MICPROF_BUILD=$(abspath $(BUILD)) GUEST_CORES=61 \
		bats --timing --print-output-on-failure --filter-tags launch tests/guest
