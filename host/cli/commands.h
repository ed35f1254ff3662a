/* Each takes its own arguments, and returns the exit status. */
#pragma once

int command_record(int argc, char **argv);
int command_stat(int argc, char **argv);
int command_sweep(int argc, char **argv);
int command_report(int argc, char **argv);
int command_annotate(int argc, char **argv);
int command_heatmap(int argc, char **argv);
int command_gathers(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_events(int argc, char **argv);
int command_calibrate(int argc, char **argv);
int command_doctor(int argc, char **argv);
