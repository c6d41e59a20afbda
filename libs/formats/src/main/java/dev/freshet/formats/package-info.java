/** Reads the files and messages of a raw table into rows and rejects. {@link dev.freshet.formats.FileBatchReader} is the entry point. */
@NullMarked
package dev.freshet.formats;

import org.jspecify.annotations.NullMarked;
