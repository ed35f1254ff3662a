/* The report as one page that needs no other file. Its script and style are in page/. */
#pragma once

#include <stdio.h>

#include "host/overview/overview.h"

void render_html(const struct overview *overview, FILE *out);
