/** The immutable, indexed segments that hold the file records of raw tables. */
package dev.freshet.store.files;
