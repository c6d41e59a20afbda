/** Columns and their stable field ids. */
package dev.freshet.model.schema;
