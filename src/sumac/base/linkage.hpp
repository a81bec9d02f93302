// SPDX-License-Identifier: BSD-3-Clause
#pragma once

/// Marks state of which a program must have one copy, even if its shared libraries hide their
/// symbols.
#define SUMAC_DETAIL_ONE_COPY [[gnu::visibility("default")]]
