# Installing, and the three archives. docs/install.md describes them.
PREFIX ?= /usr/local
MAINTAINER ?= The micprof authors <nobody@micprof.invalid>
export PREFIX DESTDIR MAINTAINER

COMMANDS := $(shell sed -n 's/^int command_\([a-z]*\).*/\1/p' host/cli/commands.h)
MANUALS := $(patsubst %,$(BUILD)/share/man/man1/%.1,micprof micprof-kernel $(COMMANDS:%=micprof-%))
DOCUMENTS := README.md LICENSE $(wildcard docs/*.md docs/*.png docs/*.svg) \
	$(wildcard $(addsuffix /*.[ch],kernels kernels/loops))
DOCUMENT_FOLDER := share/doc/micprof

# Each is FILE:PLACE, with its place below the prefix.
INSTALLED := $(foreach file,$(PRODUCTS) $(MANUALS),$(file):$(file:$(BUILD)/%=%)) \
	$(foreach file,$(DOCUMENTS),$(file):$(DOCUMENT_FOLDER)/$(file)) \
	$(addsuffix :$(DOCUMENT_FOLDER)/GPL-2,$(wildcard /usr/share/common-licenses/GPL-2)) \
	$(addprefix packaging/completion.bash:share/bash-completion/completions/,micprof micprof-kernel)

all: $(MANUALS)

$(MANUALS): $(BUILD)/share/man/man1/%.1: packaging/manual.sh packaging/manual.awk \
		packaging/micprof.1.scd $(BUILD)/bin/micprof $(KERNEL_PROGRAM)
	@mkdir -p $(@D)
	$< $(BUILD)/bin $* >$@

RELEASE := micprof-$(VERSION)
SOURCE_ARCHIVE := $(BUILD)/$(RELEASE).tar.gz
PORTABLE_ARCHIVE := $(BUILD)/$(RELEASE)-linux-x86_64.tar.gz
DEBIAN_PACKAGE := $(BUILD)/micprof_$(VERSION)_amd64.deb
SOURCE_TREE := .ci .clang-format .clang-tidy .gitignore LICENSE Makefile README.md docs \
	events_knc host kernels mic_agent packaging tests
export TAR_FLAGS := --owner=0 --group=0 --numeric-owner --mode=u+w,go-w,a+rX --sort=name

# micprof loads muParser as it runs. This needs it openly, for the tools that follow dependencies.
LATE_NEEDS := $(BUILD)/packaging/late-needs.so
$(LATE_NEEDS):
	@mkdir -p $(@D)
	$(CC) -shared -Wl,--no-as-needed -lmuparser -o $@

LAUNCHER := $(BUILD)/packaging/launcher
tidy/packaging/%: TIDY_FLAGS = $(AGENT_FLAGS)
$(LAUNCHER): $(BUILD)/agent/packaging/launcher.o $(filter-out %/gather.o %/threads.o,$(CARD_OBJECTS))
	@mkdir -p $(@D)
	$(AGENT_LINK)

.PHONY: install uninstall dist deb portable everything-to-pack
install deb portable: everything-to-pack
everything-to-pack: | $(filter deps all,$(MAKECMDGOALS))
	@+$(IN_PARALLEL) all $(if $(filter deb portable,$(MAKECMDGOALS)),$(LATE_NEEDS) $(LAUNCHER))

install:
	@packaging/place.sh install $(INSTALLED)

uninstall:
	@packaging/place.sh uninstall $(INSTALLED)

dist:
	@mkdir -p $(BUILD)
	@tar $(TAR_FLAGS) --exclude=__pycache__ --exclude='micprof.data*' --exclude='perf.data*' \
		--transform='s,^,$(RELEASE)/,S' -czf $(SOURCE_ARCHIVE) $(SOURCE_TREE)
	@echo "Wrote $(SOURCE_ARCHIVE)"

deb:
	@packaging/debian/build.sh $(DEBIAN_PACKAGE) $(VERSION) $(LATE_NEEDS) $(INSTALLED)
	@echo "Wrote $(DEBIAN_PACKAGE)"

portable:
	@packaging/portable.sh $(PORTABLE_ARCHIVE) $(LAUNCHER) $(LATE_NEEDS) $(INSTALLED)
	@echo "Wrote $(PORTABLE_ARCHIVE)"
