/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a signal does to a command that writes a recording.
 *
 * Call data_signals__install() before the input is opened. From then on SIGHUP,
 * SIGINT and SIGTERM end the command and take its unfinished output away.
 *
 * The exception is the first SIGINT while the input is a pipe. Ctrl-C reaches
 * every command of 'perf record -o - | perf inject', and it is how a recording
 * is ended. So the command reads on to the end of its input, and finishes.
 */
#ifndef __PERF_DATA_CMD_SIGNALS_H
#define __PERF_DATA_CMD_SIGNALS_H

/* Handle the signals that were not inherited as ignored. @input may be "-". */
void data_signals__install(const char *input);

/* Say that the output is open. If it is not guarded, SIGINT now only sets session_done. */
void data_signals__note_output(void);

/*
 * Name the file, and the folder that holds it or else the file again, that a
 * signal takes away. Both must last until this is called with NULLs.
 */
void data_signals__guard(const char *file, const char *folder);

#endif /* __PERF_DATA_CMD_SIGNALS_H */
