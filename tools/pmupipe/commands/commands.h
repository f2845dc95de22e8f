/* SPDX-License-Identifier: MIT */
#ifndef COMMANDS_COMMANDS_H
#define COMMANDS_COMMANDS_H

/* Each gets the arguments from its own name on, and returns the exit status. */
int cmd_doctor(int argc, char **argv);
int cmd_list(int argc, char **argv);
int cmd_record(int argc, char **argv);
int cmd_monitor(int argc, char **argv);
int cmd_stat(int argc, char **argv);
int cmd_top(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_diff(int argc, char **argv);
int cmd_dump(int argc, char **argv);
int cmd_export(int argc, char **argv);
int cmd_bridge(int argc, char **argv);

#endif
