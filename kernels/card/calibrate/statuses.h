/* The exit status that the host must tell from a failure. */
#pragma once

enum { EXIT_LACKS_VECTORS = 3 };
