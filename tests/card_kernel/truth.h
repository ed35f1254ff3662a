/* What really happened on the card, for tests to compare with. README.md has the keys. */
#pragma once

/* Writes it as JSON to the file that $CARD_TRUTH names, if there is one. */
void truth_write(void);
