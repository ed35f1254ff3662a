/* Finds the OpenMP regions that ICC leaves inside their parent function's symbol. */
#pragma once

#include "host/binary/listing.h"

/* Flattened ranges that cover the listing. Each value is the distance from the listing's start to
 * the entry of the region that the code belongs to, and so 0 for the parent. */
GArray *regions_find(const struct listing *listing);
