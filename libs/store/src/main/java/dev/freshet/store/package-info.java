/** The entry point to a warehouse in an object store. */
package dev.freshet.store;
