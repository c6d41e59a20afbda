/** The read-only Iceberg REST catalog, and the metadata files that it writes. */
package dev.freshet.query.iceberg;
