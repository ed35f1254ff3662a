# The sanitizers' own memory would not fit under these tests' cap.
MORE_TESTS += $(if $(SANITIZE),,tests/limits)
