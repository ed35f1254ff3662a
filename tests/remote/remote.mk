# A card's program that needs one library, which needs another. All pass for k1om files.
REMOTE := $(BUILD)/tests/remote
TEST_INPUTS += $(addprefix $(REMOTE)/,app.mic libouter.so libinner.so)
REMOTE_CC = $(CC) $(LANGUAGE) $(WARNINGS) -O2 -g -L$(REMOTE)/x86 -Wl,-rpath-link,$(REMOTE)/x86

$(REMOTE)/x86/libinner.so: tests/programs/plugin.c
	@mkdir -p $(@D)
	$(REMOTE_CC) -fpic -shared $< -o $@
$(REMOTE)/x86/libouter.so: tests/remote/app.c $(REMOTE)/x86/libinner.so
	$(REMOTE_CC) -fpic -shared $< -linner -o $@
$(REMOTE)/x86/app.mic: $(REMOTE)/x86/libouter.so
	$(REMOTE_CC) -louter -o $@
$(addprefix $(REMOTE)/,app.mic libouter.so libinner.so): $(REMOTE)/%: $(REMOTE)/x86/%
	cp $< $@
	elfedit --output-mach k1om $@

# With no C library to send back, a slow link takes seconds.
TEST_INPUTS += $(REMOTE)/relay
$(REMOTE)/relay: tests/programs/relay.c
	@mkdir -p $(@D)
	$(REMOTE_CC) -static $< -o $@

# Installed, OpenSSH's server would start listening on the developer's machine.
TEST_INPUTS += $(REMOTE)/sshd
$(REMOTE)/sshd:
	$(call unpack_package,openssh-server,$(REMOTE)/openssh)
	cp $(REMOTE)/openssh/usr/sbin/sshd $@
