
# EXIT STATUS

0 done, 1 failed, 2 wrong usage, 3 a *--fail-if* condition held. *record* and *stat* return the
status of the command that they ran.

# FILES

_micprof.data_
	The capture that *record* writes and the other commands read, unless another is named.

_~/.local/share/micprof/calibration/_
	What *calibrate* has measured, for each machine. *XDG_DATA_HOME* moves it.

_PREFIX/lib/micprof/_
	The agents, the model and the card's workloads. They are found from where *micprof* itself is.

_PREFIX/share/doc/micprof/_
	The manual, which starts at _README.md_.

# SEE ALSO

Each command has a page, such as *micprof-record*(1). *micprof-kernel*(1) has workloads to profile.
