/** The warehouse's own state, as system tables and as the bodies of the table endpoints. */
package dev.freshet.query.system;
