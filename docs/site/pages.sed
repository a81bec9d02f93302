# SPDX-License-Identifier: BSD-3-Clause
# Doxygen would print the backticks in the text of a link to a section.
:strip
s/\[([^]`]*)`([^]]*\]\([^)]*#)/[\1\2/
t strip
