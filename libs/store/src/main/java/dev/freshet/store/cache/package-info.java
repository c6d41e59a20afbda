/** Makes stored objects available to the SQL engine as local files. */
package dev.freshet.store.cache;
