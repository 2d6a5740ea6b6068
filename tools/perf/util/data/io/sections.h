/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Read all of a recording that is not a record: its header, attrs and features.
 * This is the first half of opening a reader.
 */
#ifndef __PERF_DATA_IO_SECTIONS_H
#define __PERF_DATA_IO_SECTIONS_H

struct data_input;
struct data_problems;
struct data_recording;

/*
 * Fill @recording, and leave @input at the first record, limited to the data
 * section. Returns 0, or an error that has been reported. It fails only where no
 * record could be understood, and reads past any other damage.
 */
int data_sections__read(struct data_recording *recording, struct data_input *input,
			struct data_problems *problems);

/*
 * Read only the features, after data_sections__read() has failed on the events. Returns
 * 0, or an error that has been reported.
 */
int data_sections__read_features(struct data_recording *recording, struct data_input *input,
				 struct data_problems *problems);

#endif /* __PERF_DATA_IO_SECTIONS_H */
