/** The object store, on S3 or in a directory. */
package dev.freshet.store.object;
