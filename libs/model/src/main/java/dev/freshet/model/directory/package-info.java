/** A table's immutable partition directory, and the commits that produce its next version. */
package dev.freshet.model.directory;
