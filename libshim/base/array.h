/* SPDX-License-Identifier: MIT */
#ifndef PMUPIPE_BASE_ARRAY_H
#define PMUPIPE_BASE_ARRAY_H

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#endif

#endif
