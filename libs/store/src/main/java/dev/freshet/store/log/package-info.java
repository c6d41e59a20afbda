/** The commit logs of tables and of the catalog. */
package dev.freshet.store.log;
