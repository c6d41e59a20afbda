/** The stored JSON encoding, the format marker and the conditional log. */
package dev.freshet.store.format;
