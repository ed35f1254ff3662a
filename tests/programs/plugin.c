#include "tests/programs/touch.h"

void plugin_run(long pages);

void plugin_run(long pages)
{
    touch_pages(pages);
}
